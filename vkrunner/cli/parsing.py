"""The table of commands, and the command line. Only the command that is asked for is imported."""

import os
from argparse import ArgumentParser, HelpFormatter, Namespace
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from vkrunner.constants import VERSION

# A command's name → its module in `vkrunner.cli.commands`, and its summary.
_COMMANDS = {
    "run": ("run", "run cases"),
    "list": ("list_cases", "print the names of cases"),
    "devices": ("devices", "print the Vulkan devices"),
    "merge": ("merge", "join the outputs of several shards"),
    "new": ("new", "write a first case for a shader"),
    "show": ("show", "print a case as one YAML file that runs as it stands"),
    "convert": ("convert", "rewrite a case as YAML, AmberScript or VkScript"),
    "reduce": ("reduce", "shrink a failing compute case to a regression test"),
    "fuzz": ("fuzz", "look for bugs of a driver with random compute programs"),
    "deqp": ("deqp", "behave as a dEQP test program, for tools that drive one"),
}

# An empty value comes from a shell variable that is not set. If it counted as absent, the command would
# test another driver, or keep no results.
_NEVER_EMPTY = ("driver", "device", "baseline", "output", "results")


class _Formatter(HelpFormatter):
    """argparse makes one for each option, and would import `shutil` just to find the terminal's width."""

    def __init__(self, prog: str) -> None:
        columns = os.get_terminal_size().columns if os.isatty(1) else 0
        super().__init__(prog, width=(columns or 80) - 2)


def parse(arguments: list[str]) -> tuple[ModuleType, Namespace]:
    """The command's module, and its options."""
    if not arguments or arguments[0] not in _COMMANDS:
        _answer_without_command(arguments)
    name, *rest = arguments
    module, summary = _COMMANDS[name]
    command = import_module(f"vkrunner.cli.commands.{module}")
    description = f"{summary[0].upper()}{summary[1:]}."
    parser = ArgumentParser(
        prog=f"vkrunner {name}", description=description, allow_abbrev=False, formatter_class=_Formatter
    )
    command.add_arguments(parser)
    if name == "deqp":
        rest = command.without_unknown_flags(parser, rest)
    options, extra = parser.parse_known_args(rest)
    # argparse takes positional arguments in one stretch, and people put paths on both sides of options.
    if extra and (not _takes_many_paths(parser) or any(each.startswith("-") for each in extra)):
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    if extra:
        options.paths += extra
    for key in _NEVER_EMPTY:
        value = getattr(options, key, None)
        if value == "" or (isinstance(value, list) and "" in value):
            parser.error(f"--{key} is empty")
    return command, options


def _takes_many_paths(parser: ArgumentParser) -> bool:
    return any(action.dest == "paths" and action.nargs in ("*", "+") for action in parser._actions)


def _answer_without_command(arguments: list[str]) -> NoReturn:
    """Print the help, the version or an error."""
    parser = ArgumentParser(prog="vkrunner", description="Runs shader test cases through Vulkan.")
    parser.add_argument("--version", action="version", version=f"vkrunner {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (_, summary) in _COMMANDS.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(arguments)
    parser.error("the command comes first")
