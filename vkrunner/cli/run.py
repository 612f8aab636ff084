"""`vkrunner run`."""

import os
from argparse import Namespace
from collections import Counter
from contextlib import ExitStack

from vkrunner.casefiles import SUFFIXES
from vkrunner.cli.common import settings_for
from vkrunner.errors import SetupError
from vkrunner.runner.pool import Pool


def run(options: Namespace) -> int:
    if options.update_baseline and not options.baseline:
        raise SetupError("--update-baseline needs --baseline FILE")
    if options.resume and not (options.output or options.results):
        raise SetupError("--resume needs the --output or --results of the run to resume")
    if options.resume and options.rerun_failed:
        raise SetupError("--resume keeps every result, so it cannot go with --rerun-failed")
    if options.results and options.results.lower().endswith(SUFFIXES):
        raise SetupError(f"--results would overwrite {options.results}, which is named like a case")
    drivers = list(dict.fromkeys(options.driver)) or [None]
    labels = _labels(drivers) if len(drivers) > 1 else [""]
    with ExitStack() as stack:
        pools = {
            label: stack.enter_context(
                Pool(settings_for(options, driver), options.jobs, options.timeout, fork=True)
            )
            for label, driver in zip(labels, drivers, strict=True)
        }
        # A worker takes longest to start, so everything else, imports too, happens meanwhile.
        pools[labels[0]].start()
        from vkrunner.cli.session import RunCommand

        return RunCommand(options, pools, dict(zip(labels, drivers, strict=True))).run()


def _labels(drivers: list[str]) -> list[str]:
    """Short and distinct: `lvp_icd` and `lvp_icd-2` for two builds of lavapipe."""
    seen: Counter[str] = Counter()
    labels = []
    for driver in drivers:
        stem = os.path.basename(driver).partition(".")[0] or "driver"
        seen[stem] += 1
        labels.append(stem if seen[stem] == 1 else f"{stem}-{seen[stem]}")
    return labels
