"""The command line. Importing this costs little, so `--help` is quick and needs no Vulkan."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable

from vkrunner import DEFAULT_TIMEOUT, __version__

_DRIVER_HELP = "lavapipe, swiftshader or an ICD's .json (default: the loader's choice)"


def _at_least(minimum: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < minimum:
            raise ArgumentTypeError(f"must be {minimum} or more")
        return int(text)

    return number


def seconds(text: str) -> float:
    if not float(text) > 0:
        raise ArgumentTypeError("must be more than 0")
    return float(text)


def target_env(name: str) -> str:
    import spvasm

    try:
        spvasm.target_version(name)
    except spvasm.Error as error:
        raise ArgumentTypeError(error.message) from None
    return name


def shard(text: str) -> tuple[int, int]:
    number, _, total = text.partition("/")
    if not (number.isdecimal() and total.isdecimal() and 1 <= int(number) <= int(total) <= 10_000):
        raise ArgumentTypeError("expected K/N, with K from 1 to N, and N at most 10000")
    return int(number), int(total)


def token(text: str) -> tuple[str, str]:
    name, equals, replacement = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError("expected TOKEN=TEXT (to choose a device, use --device)")
    return name, replacement


def _paths(parser: ArgumentParser) -> None:
    text = "case files, and folders of them (default: the built-in suite)"
    parser.add_argument("paths", nargs="*", metavar="PATH", help=text)


def _selection(parser: ArgumentParser) -> None:
    _paths(parser)
    add = parser.add_argument_group("selection").add_argument
    for flag, value, text in (
        ("--case", "GLOB", "only this case, dotted group or glob"),
        ("--exclude", "GLOB", "leave out this case, dotted group or glob"),
        ("--caselist", "FILE", "only the names in this file; one that does not exist is Missing"),
        ("--skips", "FILE", "skip the names that match a regular expression in this file"),
    ):
        add(flag, metavar=value, action="append", default=[], help=text)
    add("--shard", type=shard, metavar="K/N", help="only the Kth of N parts")
    add("--rerun-failed", action="store_true", help="only the cases that failed when they last ran")


def _device(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("running").add_argument
    add("--driver", action="append", default=[], help=f"{_DRIVER_HELP}; repeat to compare")
    add("--device", metavar="INDEX|NAME", help="see `vkrunner devices`")
    text = "for each case (default: %(default)g)"
    add("--timeout", type=seconds, default=DEFAULT_TIMEOUT, metavar="SECONDS", help=text)
    add("--target-env", type=target_env, metavar="ENV", help="for shaders that name none, as in vulkan1.2")
    text = "replace TOKEN in AmberScript and VkScript files"
    add("-D", dest="tokens", type=token, action="append", default=[], metavar="TOKEN=TEXT", help=text)
    add("--validation", action="store_true", help="run under the Khronos layer; its errors fail the case")
    text = "hand modules to the driver without validating them"
    add("--no-spirv-val", dest="validate_modules", action="store_false", help=text)


def _run(parser: ArgumentParser) -> None:
    _selection(parser)
    _device(parser)
    add = parser.add_argument
    add("-j", "--jobs", type=_at_least(1), metavar="N", help="worker processes (default: one for each core)")
    add("-x", "--fail-fast", action="store_true", help="stop at the first unexpected result")
    add("-v", "--verbose", action="store_true", help="show every case, and all that the driver prints")
    add("-q", "--quiet", action="store_true", help="show only unexpected results and the summary")
    add = parser.add_argument_group("expectations").add_argument
    add("--baseline", metavar="FILE", help="known failures, as `name,Status` lines")
    add("--update-baseline", action="store_true", help="rewrite that file to match this run")
    text = "regular expressions for the names that may fail"
    add("--flakes", metavar="FILE", action="append", default=[], help=text)
    text = "how often an unexpected result is run again to tell a flake (default: 1)"
    add("--retries", type=_at_least(0), default=1, metavar="N", help=text)
    add = parser.add_argument_group("reports").add_argument
    add("--results", metavar="FILE", help="write a line of JSON as each case ends")
    add("-o", "--output", metavar="DIR", help="write CSV, JUnit, JSON and HTML reports, and failures' data")
    add("--resume", action="store_true", help="keep the results in --output or --results; run the rest")
    add("--gpu-time", action="store_true", help="report the device's time for each dispatch and draw")


def _devices(parser: ArgumentParser) -> None:
    parser.add_argument("--driver", action="append", default=[], help=_DRIVER_HELP)
    parser.add_argument("-v", "--verbose", action="store_true", help="list each device's extensions")


def _merge(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="DIR", help="folders of --output, or files of --results")
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="where the joint reports go")


def _convert(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs=1, metavar="FILE")
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
    parser.add_argument("--case", metavar="NAME", help="which one, if the file has `params`")


def _deqp(parser: ArgumentParser) -> None:
    _paths(parser)
    _device(parser)
    add = parser.add_argument_group("dEQP's flags (any other --deqp-* is ignored)").add_argument
    add("--package", metavar="NAME", help="put `NAME.` before every name, as in dEQP-VK")
    for flags in (("-n", "--deqp-case"), ("-e", "--deqp-exclude-case")):
        add(*flags, type=lambda text: text.split(","), default=[], metavar="GLOB,...")
    add("--deqp-caselist", metavar="TRIE")
    add("--deqp-caselist-file", metavar="FILE")
    add("--deqp-stdin-caselist", action="store_true")
    add("--deqp-fraction", metavar="INDEX,COUNT")
    add("--deqp-log-filename", metavar="FILE", default="TestResults.qpa")
    add("--deqp-runmode", default="execute", choices=["execute", "stdout-caselist", "txt-caselist"])
    add("--deqp-caselist-export-file", metavar="FILE")
    add("--deqp-vk-device-id", type=_at_least(1), metavar="N", help="from 1")
    add("--deqp-validation", choices=["enable", "disable"])
    add("--deqp-terminate-on-fail", choices=["enable", "disable"])


_COMMANDS = {
    "run": (_run, "run:run", "run cases"),
    "list": (_selection, "commands:list_cases", "print the names of cases"),
    "devices": (_devices, "commands:devices", "print the Vulkan devices"),
    "merge": (_merge, "commands:merge", "join the outputs of several shards"),
    "convert": (_convert, "commands:convert", "rewrite a script as YAML, or a YAML case as AmberScript"),
    "deqp": (_deqp, "deqp:deqp", "behave as a dEQP test program, for tools that drive one"),
}

# From a shell variable that is not set. Taken as absent, it would test another driver or keep no results.
_NEVER_EMPTY = ("driver", "device", "baseline", "output", "results")


def _without_unknown_deqp_flags(parser: ArgumentParser, arguments: list[str]) -> list[str]:
    """Each takes a value, after `=` or as the next argument."""
    known = parser._option_string_actions
    kept, awaits_value = [], False
    for argument in arguments:
        flag, equals, _ = argument.partition("=")
        unknown = flag.startswith("--deqp-") and flag not in known
        if not unknown and not (awaits_value and not argument.startswith("-")):
            kept.append(argument)
        awaits_value = unknown and not equals
    return kept


def parse(arguments: list[str]) -> Namespace:
    name = arguments[0] if arguments else ""
    if name not in _COMMANDS:
        parser = ArgumentParser(prog="vkrunner", description="Runs shader test cases through Vulkan.")
        parser.add_argument("--version", action="version", version=f"vkrunner {__version__}")
        commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
        for command, (_, _, summary) in _COMMANDS.items():
            commands.add_parser(command, help=summary)
        parser.parse_args(arguments)
        parser.error("the command comes first")
    add_arguments, handler, summary = _COMMANDS[name]
    description = f"{summary[0].upper()}{summary[1:]}."
    parser = ArgumentParser(prog=f"vkrunner {name}", description=description, allow_abbrev=False)
    add_arguments(parser)
    rest = _without_unknown_deqp_flags(parser, arguments[1:]) if name == "deqp" else arguments[1:]
    options, extra = parser.parse_known_args(rest, Namespace(handler=handler))
    # argparse takes positional arguments in one stretch, and people put paths on both sides of options.
    if extra and (name in ("devices", "convert") or any(each.startswith("-") for each in extra)):
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    if extra:
        options.paths += extra
    for key in _NEVER_EMPTY:
        if (value := getattr(options, key, None)) == "" or (isinstance(value, list) and "" in value):
            parser.error(f"--{key} is empty")
    return options
