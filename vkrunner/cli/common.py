"""Turns the options that several commands share into cases and settings."""

import os
from argparse import Namespace

from vkrunner.errors import SetupError
from vkrunner.model.outcome import Settings
from vkrunner.runner.discovery import discover
from vkrunner.runner.lists import read_caselists
from vkrunner.runner.selection import Selection, Shard, select


def settings_for(options: Namespace, driver: str | None) -> Settings:
    from vkrunner.backends.vulkan.drivers import find_driver

    return Settings(
        icd=find_driver(driver) if driver else None,
        device=options.device,
        validate_modules=options.validate_modules,
        validation_layer=options.validation,
        evidence=bool(getattr(options, "output", None)),
        timestamps=getattr(options, "gpu_time", False),
    )


def selected(options: Namespace, journal: str | None = None) -> Selection:
    """Raises if that is no case. `journal` holds the last run's results, if the user keeps them."""
    found = discover(options.paths)
    if not found:
        raise SetupError(f"no case files in {', '.join(options.paths) or 'the built-in suite'}")
    caselist = read_caselists(options.caselist) if options.caselist else None
    selection = select(found, options.case, caselist, options.exclude)
    if not selection.entries and not (caselist and selection.missing):
        raise SetupError(f"none of the {len(found)} cases is selected; `vkrunner list` prints their names")
    if options.shard:
        selection = selection.part(Shard(*options.shard))
    if options.rerun_failed:
        selection = selection.narrowed(_last_failures(selection, journal).__contains__)
        if not any(selection):
            raise SetupError("none of the selected cases failed when it last ran")
    return selection


def _last_failures(selection: Selection, journal: str | None) -> set[str]:
    from vkrunner.reports.journal import read
    from vkrunner.runner.history import last_failures

    if journal and os.path.isfile(journal):
        return {result.name for result in read(journal).results if not result.ok}
    return last_failures(selection.entries)
