"""`vkrunner fuzz`."""

from __future__ import annotations

import os
import time
from argparse import ArgumentParser, Namespace
from itertools import count
from typing import TYPE_CHECKING

from vkrunner.cli import triage
from vkrunner.cli.exits import CANNOT_START, INTERRUPTED, complain
from vkrunner.cli.options import at_least, seconds
from vkrunner.files import write_output, writing

if TYPE_CHECKING:
    from vkrunner.triage.fuzz.campaign import Campaign
    from vkrunner.triage.fuzz.findings import Finding


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--seconds", type=seconds, metavar="N", required=True, help="how long to search and reduce")
    add("--seed", type=at_least(0), metavar="S", help="decides the programs (default: a new one)")
    add("-o", "--output", metavar="DIR", required=True, help="gets one case for each bug")
    triage.add_driver(parser)


def execute(options: Namespace) -> int:
    deadline = time.monotonic() + options.seconds
    seed = int.from_bytes(os.urandom(3)) if options.seed is None else options.seed
    with triage.workers(options) as (trials, oracle):
        from vkrunner.triage.fuzz.campaign import Campaign
        from vkrunner.triage.reduce.trials import PastDeadline
        from vkrunner.triage.reduce.writing import case_text, driver_name, size

        def report(finding: Finding, number: int) -> None:
            path = _free_path(options.output, finding.stem())
            origin = f"Reduced from program {number} of `vkrunner fuzz --seed {seed}`."
            write_output(path, case_text(finding.failing, ".yaml", driver, origin))
            progress.clear()
            print(f"{finding.failing.failure.status} {path}: {size(finding.failing.candidate)}", flush=True)

        driver = driver_name(trials.pool.open(), trials.pool.settings)
        with writing(options.output):
            os.makedirs(options.output, exist_ok=True)
        print(f"{driver}; seed {seed}", flush=True)
        campaign = Campaign(oracle, seed, report)
        progress = triage.Progress(lambda: f"{_tally(campaign)}, reducing: {len(campaign.searches)}")
        trials.deadline, trials.on_step, is_interrupted = deadline, progress.update, False
        try:
            trials.finish(campaign.run())
        except (PastDeadline, KeyboardInterrupt) as ending:
            is_interrupted = isinstance(ending, KeyboardInterrupt)
            trials.restart()
            trials.finish(campaign.keep_unfinished())
    progress.clear()
    print(_tally(campaign))
    if campaign.unjudged:
        complain(f"{len(campaign.unjudged)} programs gave no verdict. The first was {campaign.unjudged[0]}")
    if is_interrupted:
        return INTERRUPTED
    if campaign.findings:
        return 1
    if not campaign.programs:
        complain("the time was up before one program had run; give more --seconds")
    return CANNOT_START if len(campaign.unjudged) == campaign.programs else 0


def _tally(campaign: Campaign) -> str:
    return f"programs: {campaign.programs}, bugs: {len(campaign.findings)}, duplicates: {campaign.duplicates}"


def _free_path(folder: str, stem: str) -> str:
    """What an earlier run or the user has put there stays."""
    paths = (
        os.path.join(folder, f"{stem}_{number}.yaml" if number > 1 else f"{stem}.yaml") for number in count(1)
    )
    return next(path for path in paths if not os.path.lexists(path))
