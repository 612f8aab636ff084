"""`vkrunner run`."""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from dataclasses import replace

from vkrunner.casefiles import SUFFIXES
from vkrunner.cli.common import settings_for
from vkrunner.cli.options import DRIVER_HELP, add_device, add_diagnosis, add_jobs, add_selection, at_least
from vkrunner.cli.session import run_once
from vkrunner.errors import SetupError
from vkrunner.files import check_output
from vkrunner.runner.pool import Pool


def add_arguments(parser: ArgumentParser) -> None:
    add_selection(parser)
    add_device(parser, f"{DRIVER_HELP}; repeat to compare")
    add_diagnosis(parser)
    add_jobs(parser)
    add = parser.add_argument
    add("-x", "--fail-fast", action="store_true", help="stop at the first unexpected result")
    add("--watch", action="store_true", help="go on, and rerun the cases that each saved file affects")
    add("-v", "--verbose", action="store_true", help="show every case, and all that the driver prints")
    add("-q", "--quiet", action="store_true", help="show only unexpected results and the summary")
    add = parser.add_argument_group("writing a case").add_argument
    text = "show this buffer or image after the run, and save an image as a picture"
    add("--print", dest="printed", metavar="NAME", action="append", default=[], help=text)
    add(
        "--bless",
        action="store_true",
        help="first write the right values into the YAML files, as expectations",
    )
    add = parser.add_argument_group("expectations").add_argument
    add("--baseline", metavar="FILE", help="known failures, as `name,Status` lines")
    add("--update-baseline", action="store_true", help="rewrite that file to match this run")
    text = "regular expressions for the names that may fail"
    add("--flakes", metavar="FILE", action="append", default=[], help=text)
    text = "how often an unexpected result is run again to tell a flake (default: 1)"
    add("--retries", type=at_least(0), default=1, metavar="N", help=text)
    add("--allow-flakes", action="store_true", help="let a case fail if it then works, as deqp-runner does")
    add = parser.add_argument_group("reports").add_argument
    add("--results", metavar="FILE", help="write a line of JSON as each case ends")
    add("-o", "--output", metavar="DIR", help="write CSV, JUnit, JSON and HTML reports, and failures' data")
    add("--resume", action="store_true", help="keep the results in --output or --results; run the rest")
    add("--gpu-time", action="store_true", help="report the device's time for each dispatch and draw")
    text = "show what the driver's compiler made: its statistics, or its code too"
    add("--pipeline-info", choices=("statistics", "all"), default="", help=text)


def execute(options: Namespace) -> int:
    if options.update_baseline and not options.baseline:
        raise SetupError("--update-baseline needs --baseline FILE")
    if options.update_baseline and options.watch:
        raise SetupError("--update-baseline would accept every slip, so it cannot go with --watch")
    if options.update_baseline:
        check_output(options.baseline)
    if options.bless and (options.watch or not options.paths):
        raise SetupError("--bless changes files, so it needs their paths and cannot go with --watch")
    if options.resume and not (options.output or options.results):
        raise SetupError("--resume needs the --output or --results of the run to resume")
    if options.resume and options.rerun_failed:
        raise SetupError("--resume keeps every result, so it cannot go with --rerun-failed")
    if options.results and options.results.lower().endswith(SUFFIXES):
        raise SetupError(f"--results would overwrite {options.results}, which is named like a case")
    drivers = list(dict.fromkeys(options.driver)) or [None]
    with ExitStack() as stack:
        pools = {}
        for driver in drivers:
            settings = replace(settings_for(options, driver), digest=len(drivers) > 1)
            # A forked worker would hold the pipes of the other drivers' workers, which --watch keeps.
            may_fork = not (options.watch and len(drivers) > 1)
            pool = Pool(settings, options.jobs, options.timeout, fork=may_fork)
            pools[driver] = stack.enter_context(pool)
        pools[drivers[0]].adopt(options.first_worker)
        if options.watch:
            from vkrunner.cli.watch import Watch

            return Watch(options, pools).run()
        if not options.bless:
            return run_once(options, pools)
        from vkrunner.cli.bless import bless_selected

        is_blessed = bless_selected(options, pools[drivers[0]])
        return run_once(options, pools) or int(not is_blessed)
