"""`vkrunner list`."""

import sys
from argparse import ArgumentParser, Namespace

from vkrunner.cli.common import patterns_for, selected, still_failing
from vkrunner.cli.exits import complain
from vkrunner.cli.options import DRIVER_HELP, add_selection


def add_arguments(parser: ArgumentParser) -> None:
    add_selection(parser)
    text = f"{DRIVER_HELP}. Only families over cooperative matrices depend on it"
    parser.add_argument("--driver", action="append", default=[], help=text)


def execute(options: Namespace) -> int:
    selection = still_failing(selected(options)) if options.rerun_failed else selected(options)
    skips = patterns_for(options.skips, selection)
    selection = selection.narrowed(lambda name: not skips.find(name))
    sys.stdout.write("".join(f"{entry.name}\n" for entry in selection.entries))
    for name in selection.missing:
        complain(f"Missing: no case is named {name}")
    return 1 if selection.missing else 0
