"""`vkrunner reduce`."""

from __future__ import annotations

import os
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from vkrunner.cli import triage
from vkrunner.cli.exits import INTERRUPTED, complain
from vkrunner.cli.options import add_one_case, add_reading, seconds
from vkrunner.errors import CaseError, Error, NotSupported
from vkrunner.files import check_output, write_output

if TYPE_CHECKING:
    from vkrunner.model.case import Case
    from vkrunner.triage.reduce.oracle import Oracle
    from vkrunner.triage.reduce.trials import Trials


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="FILE", help="a compute case that fails, crashes or hangs")
    add_one_case(parser)
    add(
        "-o",
        "--output",
        metavar="FILE",
        required=True,
        help="the small case: .yaml, .amber or .vk_shader_test",
    )
    add("--spirv", action="store_true", help="after the source, go on in its SPIR-V module")
    add("--seconds", type=seconds, metavar="N", help="stop then, with the smallest case so far")
    triage.add_driver(parser)
    add_reading(add)


def execute(options: Namespace) -> int:
    from vkrunner import casefiles
    from vkrunner.cli.common import one_case

    started = time.monotonic()
    entry = one_case([options.path], options.case)
    with triage.workers(options) as (trials, oracle):
        from vkrunner.triage.reduce.start import NothingToReduce

        try:
            case = casefiles.load(
                Path(entry.path), entry.variant, options.target_env, options.tokens, is_draft=True
            )
            check_output(options.output, [options.path])
            return _reduce(case, entry.name, trials, oracle, options, started)
        except (CaseError, NotSupported) as error:
            complain(error)
        except NothingToReduce as error:
            complain(f"{entry.name} was not reduced: {error}")
    return 1


def _reduce(case: Case, name: str, trials: Trials, oracle: Oracle, options: Namespace, started: float) -> int:
    from vkrunner.casefiles.writing import writer_for
    from vkrunner.triage.reduce.search import Search
    from vkrunner.triage.reduce.start import first_failing
    from vkrunner.triage.reduce.trials import PastDeadline
    from vkrunner.triage.reduce.writing import case_text, driver_name, size

    driver = driver_name(trials.pool.open(), trials.pool.settings)
    suffix = os.path.splitext(options.output)[1]
    origin = f"Reduced from {name} by `vkrunner reduce`."
    writer_for(suffix)  # An unknown one is refused before the work.
    search = Search(oracle, trials.finish(first_failing(case, oracle)))
    progress = triage.Progress(
        lambda: f"{size(search.best.candidate)}, {search.tried} tried ({search.doing})"
    )
    trials.on_step = progress.update
    if options.seconds:
        trials.deadline = started + options.seconds
    status, ending = 0, ""
    try:
        trials.finish(search.run())
        if options.spirv and not trials.finish(search.go_on_in_spirv()):
            ending = "; as a module it no longer fails, so it keeps its language"
        confirmed = trials.finish(search.confirmed())
        best, ending = (confirmed, ending) if confirmed else (search.best, "; it does not fail every time")
    except PastDeadline:
        best, ending = search.best, "; the time was up before it was done"
    except KeyboardInterrupt:
        best, ending, status = search.best, "; it was interrupted", INTERRUPTED
    progress.clear()
    try:
        write_output(options.output, case_text(best, suffix, driver, origin), [options.path])
    except Error:
        print(case_text(best, ".yaml", driver, origin))  # so that the work is not lost
        raise
    effort = f"{search.tried} candidates in {time.monotonic() - started:.0f} s"
    print(f"{options.output}: {size(best.candidate)}, from {size(case)}; {effort}{ending}")
    return status
