"""Turns the options that several commands share into cases and settings."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from vkrunner import casefiles
from vkrunner.backends.vulkan.drivers import find_driver
from vkrunner.cli.exits import complain
from vkrunner.errors import CaseError, NotSupported, SetupError
from vkrunner.files import write_output
from vkrunner.model.settings import Settings
from vkrunner.model.tools import choose_filter, choose_tools, parse_tools
from vkrunner.runner import history
from vkrunner.runner.discovery import Entry, discover
from vkrunner.runner.lists import Patterns, read_caselists
from vkrunner.runner.matrices import shapes_of
from vkrunner.runner.pool import Pool
from vkrunner.runner.selection import Selection, Shard, select

if TYPE_CHECKING:
    from vkrunner.model.case import Case


def settings_for(options: Namespace, driver: str | None) -> Settings:
    return Settings(
        icd=find_driver(driver) if driver else None,
        device=options.device,
        validate_modules=options.validate_modules,
        validation_layer=options.validation,
        evidence=bool(getattr(options, "output", None)),
        timestamps=getattr(options, "gpu_time", False),
        pipeline_info=getattr(options, "pipeline_info", ""),
        tools=choose_tools(parse_tools(options.tools)),
        module_filter=choose_filter(options.filter_modules),
        printing=options.printing,
    )


def brief_pools(options: Namespace) -> Iterator[Pool]:
    """For a command that has no workers yet: one on each device, which ends when the next is asked for."""
    for driver in getattr(options, "driver", None) or [None]:
        settings = Settings(find_driver(driver) if driver else None, getattr(options, "device", None))
        with Pool(settings, 1) as pool:
            yield pool


def selected(options: Namespace, pools: Iterable[Pool] | None = None) -> Selection:
    """The cases that the options select, apart from `--rerun-failed`. Raises if that is none."""
    caselist = read_caselists(options.caselist) if options.caselist else None
    names = chain(options.case, caselist or ())
    found = discover(options.paths, shapes_of(brief_pools(options) if pools is None else pools, names))
    if not found:
        raise SetupError(f"no case files in {', '.join(options.paths) or 'the built-in suite'}")
    selection = select(found, options.case, caselist, options.exclude)
    if not selection.entries and not (caselist and selection.missing):
        raise SetupError(f"none of the {len(found)} cases is selected; `vkrunner list` prints their names")
    return selection.part(Shard(*options.shard)) if options.shard else selection


def one_case(paths: Sequence[str], name: str | None) -> Entry:
    """The only case of `paths`, or the one that `--case` names.

    The name may be one that a run of an enclosing folder printed, which begins with further groups.
    """
    found = chosen = discover(paths, shapes_of([], [name or ""]))
    if not found:
        raise SetupError(f"no cases in {', '.join(paths)}; a fragment is not a case")
    if name:
        chosen = [entry for entry in found if entry.name == name] or select(found, [name]).entries
        chosen = chosen or [entry for entry in found if name.endswith(f".{entry.name}")]
    if not chosen:
        raise SetupError(f"no case is named {name}; `vkrunner list` prints their names")
    if len(chosen) > 1:
        raise SetupError(f"choose one of these {len(chosen)} cases, as with --case {chosen[0].name}")
    return chosen[0]


def still_failing(selection: Selection, drivers: Sequence[Settings] | None = None) -> Selection:
    """What `--rerun-failed` runs if there are no earlier results to read."""
    names = history.unsettled(selection.entries, drivers).union(selection.missing)
    if not names:
        raise SetupError("none of the selected cases failed when it last ran")
    return selection.narrowed(names.__contains__)


def patterns_for(paths: Sequence[str], selection: Selection) -> Patterns:
    """The files of `--skips` or `--flakes`."""
    patterns = Patterns(paths)
    patterns.match_all(selection.names if paths else [])
    return patterns


def write_case(
    entry: Entry, writer: Callable[[Case], str], options: Namespace, is_draft: bool = False
) -> int:
    """Print a case as `writer` spells it, or save it as `--output`. Returns the exit status."""
    try:
        text = writer(
            casefiles.load(Path(entry.path), entry.variant, options.target_env, options.tokens, is_draft)
        )
    except (CaseError, NotSupported) as error:
        complain(error)
        return 1
    if options.output:
        write_output(options.output, text)
    else:
        sys.stdout.buffer.write(text.encode())
    return 0
