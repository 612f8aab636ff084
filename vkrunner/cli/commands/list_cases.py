"""`vkrunner list`."""

import sys
from argparse import ArgumentParser, Namespace

from vkrunner.cli.common import selected
from vkrunner.cli.exits import complain
from vkrunner.cli.options import add_selection
from vkrunner.runner.lists import Patterns


def add_arguments(parser: ArgumentParser) -> None:
    add_selection(parser)


def execute(options: Namespace) -> int:
    skips = Patterns(options.skips)
    selection = selected(options).narrowed(lambda name: not skips.find(name))
    sys.stdout.write("".join(f"{entry.name}\n" for entry in selection.entries))
    for name in selection.missing:
        complain(f"Missing: no case is named {name}")
    return 1 if selection.missing else 0
