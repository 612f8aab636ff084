"""The options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable

from vkrunner.constants import DEFAULT_DIAGNOSIS_SECONDS, DEFAULT_TIMEOUT

DRIVER_HELP = "lavapipe, swiftshader, reference or an ICD's .json (default: the loader's choice)"


def at_least(minimum: int) -> Callable[[str], int]:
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


def add_paths(parser: ArgumentParser) -> None:
    text = "case files, and folders of them (default: the built-in suite)"
    parser.add_argument("paths", nargs="*", metavar="PATH", help=text)


def add_selection(parser: ArgumentParser) -> None:
    add_paths(parser)
    add = parser.add_argument_group("selection").add_argument
    for flag, value, text in (
        ("--case", "GLOB", "only this case, dotted group or glob"),
        ("--exclude", "GLOB", "leave out this case, dotted group or glob"),
        ("--caselist", "FILE", "only the names in this file; one that does not exist is Missing"),
        ("--skips", "FILE", "skip the names that match a regular expression in this file"),
    ):
        add(flag, metavar=value, action="append", default=[], help=text)
    add("--shard", type=shard, metavar="K/N", help="only the Kth of N parts")
    add(
        "--rerun-failed",
        action="store_true",
        help="only the cases that failed when they last ran, or never ran",
    )


def add_one_case(parser: ArgumentParser) -> None:
    parser.add_argument("--case", metavar="NAME", help="which case, if there are several")


def add_jobs(parser: ArgumentParser) -> None:
    text = "worker processes (default: one for each core)"
    parser.add_argument("-j", "--jobs", type=at_least(1), metavar="N", help=text)


def add_reading(add: Callable[..., object]) -> None:
    """The options that decide what case a file holds. `add` is an `add_argument`."""
    add("--target-env", type=target_env, metavar="ENV", help="for shaders that name none, as in vulkan1.2")
    text = "replace TOKEN in AmberScript and VkScript files"
    add("-D", dest="tokens", type=token, action="append", default=[], metavar="TOKEN=TEXT", help=text)


def add_tools(add: Callable[..., object]) -> None:
    text = "run this program as glslang, dxc, slangc, spirv-as, spirv-opt or spirv-val"
    add("--tool", dest="tools", action="append", default=[], metavar="NAME=PROGRAM", help=text)
    text = "send every module through this, as in 'spirv-opt --skip-validation -O {in} -o {out}'"
    add("--filter-modules", metavar="COMMAND", help=text)


def add_device(parser: ArgumentParser, driver_help: str = DRIVER_HELP) -> None:
    add = parser.add_argument_group("running").add_argument
    add("--driver", action="append", default=[], help=driver_help)
    add("--device", metavar="INDEX|NAME", help="see `vkrunner devices`")
    text = "for each case (default: %(default)g)"
    add("--timeout", type=seconds, default=DEFAULT_TIMEOUT, metavar="SECONDS", help=text)
    add_reading(add)
    add("--validation", action="store_true", help="run under the Khronos layer; its errors fail the case")
    text = "hand modules to the driver without validating them"
    add("--no-spirv-val", dest="validate_modules", action="store_false", help=text)
    text = "hand modules to the driver with their DebugPrintf as written, which it ignores"
    add("--no-printf", dest="printing", action="store_false", help=text)
    add_tools(add)


def add_diagnosis(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("diagnosis: whose fault an unexpected result is").add_argument
    text = "the reference's time for each (default: %(default)g)"
    add("--diagnosis-seconds", type=seconds, default=DEFAULT_DIAGNOSIS_SECONDS, metavar="SECONDS", help=text)
    add("--no-diagnosis", dest="diagnosis_seconds", action="store_const", const=0, help="make none")
