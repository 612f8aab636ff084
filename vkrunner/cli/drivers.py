"""The drivers of one `vkrunner run`, each with what is expected of it."""

import os
from argparse import Namespace
from collections.abc import Mapping
from typing import NamedTuple

from vkrunner.cli.common import patterns_for
from vkrunner.model.settings import DeviceInfo
from vkrunner.runner import labels
from vkrunner.runner.expectations import Expectations, read_baseline
from vkrunner.runner.jobs import Reading
from vkrunner.runner.pool import Pool
from vkrunner.runner.run import Policy, Run
from vkrunner.runner.selection import Selection


class Driver(NamedTuple):
    given: str | None  # the value of `--driver`
    label: str  # empty if it is the only one
    device: DeviceInfo
    run: Run
    baseline_label: str  # under which `--update-baseline` writes its lines
    shipped_files: list[str]  # the built-in suite's baseline and flakes, if they are in use


def open_drivers(options: Namespace, pools: Mapping[str | None, Pool], selection: Selection) -> list[Driver]:
    """Waits for each device, so that nothing is overwritten until every driver is known to work."""
    starts_baseline = options.update_baseline and not os.path.exists(options.baseline)
    expectations = Expectations(
        read_baseline(options.baseline) if options.baseline and not starts_baseline else {},
        patterns_for(options.flakes, selection),
        patterns_for(options.skips, selection),
    )
    several = [given for given in pools if given and len(pools) > 1]
    return [_open(options, given, pool, several, expectations) for given, pool in pools.items()]


def _open(
    options: Namespace, given: str | None, pool: Pool, several: list[str], expectations: Expectations
) -> Driver:
    device = pool.open()
    if given and several:
        pool.close()  # The next pool's workers are forked, and must not inherit this one's pipes.
        names = labels.labels_among(given, several)
        expectations = expectations.for_labels(names)
        label = baseline_label = names[0]
    elif any("/" in key for key in expectations.baseline):  # It was written for several drivers.
        names = labels.labels_alone(given, device)
        expectations = expectations.for_labels(names)
        label = ""
        baseline_label = expectations.labels[0] if expectations.labels else names[-1]
    else:
        label = baseline_label = ""
    shipped_files: list[str] = []
    if not options.paths and not options.baseline:
        expectations, shipped_files = expectations.with_shipped(device)
    reading = Reading(options.target_env, options.tokens, tuple(dict.fromkeys(options.printed)))
    policy = Policy(options.retries, options.allow_flakes, options.diagnosis_seconds)
    run = Run(pool, expectations, reading, policy, label)
    return Driver(given, label, device, run, baseline_label, shipped_files)
