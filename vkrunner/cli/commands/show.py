"""`vkrunner show`."""

import sys
from argparse import ArgumentParser, Namespace

from vkrunner.cli.exits import complain
from vkrunner.cli.options import add_paths, add_reading
from vkrunner.errors import CaseError, NotSupported, SetupError
from vkrunner.runner.discovery import Entry, discover
from vkrunner.runner.jobs import Reading
from vkrunner.runner.matrices import shapes_of
from vkrunner.runner.selection import select


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    parser.add_argument("--case", metavar="NAME", help="which case, if there are several")
    add_reading(parser.add_argument)


def execute(options: Namespace) -> int:
    from vkrunner.casefiles.yaml.writer import write_yaml

    entry = _chosen(discover(options.paths, shapes_of([], [options.case or ""])), options.case)
    try:
        text = write_yaml(Reading(options.target_env, tuple(options.tokens)).load(entry))
    except (CaseError, NotSupported) as error:
        complain(error)
        return 1
    sys.stdout.buffer.write(text.encode())
    return 0


def _chosen(found: list[Entry], name: str | None) -> Entry:
    """A name may come from a run of an enclosing folder, and then begins with the groups of that folder."""
    if not found:
        raise SetupError("there is no case to show")
    chosen = found
    if name:
        chosen = [entry for entry in found if entry.name == name] or select(found, [name]).entries
        chosen = chosen or [entry for entry in found if name.endswith(f".{entry.name}")]
    if not chosen:
        raise SetupError(f"no case is named {name}; `vkrunner list` prints their names")
    if len(chosen) > 1:
        raise SetupError(f"choose one of these {len(chosen)} cases, as with --case {chosen[0].name}")
    return chosen[0]
