"""The `spvasm tgsi` command."""

import argparse
import re
from pathlib import Path

from spvasm.compiler_options import add_shared_arguments, defines, include_directories
from spvasm.environments import target_version
from spvasm.errors import Error
from spvasm.tgsi.interface import Options, Surface
from spvasm.tgsi.parser import parse
from spvasm.tgsi.ports import TYPES
from spvasm.tgsi.translator import translate

_PORT = r"(?:IN|OUT)\[\d{1,3}\]"
_TYPE = "|".join(TYPES)
_LEFT_OPEN = "(default: a specialization constant)"


def _match(pattern: str, text: str, example: str) -> re.Match[str]:
    found = re.fullmatch(pattern, text, re.ASCII)
    if not found:
        raise argparse.ArgumentTypeError(f"expected {example}, not {text!r}")
    return found


def _number(text: str) -> int:
    return int(_match(r"\d{1,9}", text, "a number from 0 up")[0])


def _triple(text: str) -> tuple[int, int, int]:
    _match(r"[1-9]\d{0,8}([x,][1-9]\d{0,8}){0,2}", text, "up to three positive numbers such as 8x8")
    x, y, z = [*map(int, re.split("[x,]", text)), 1, 1][:3]
    return x, y, z


def _surface(text: str) -> tuple[str, Surface]:
    pattern = r"((?:RES|IMAGE)\[\d+\])=(?:PIPE_FORMAT_)?(\w+):(.+)"
    register, format, extent = _match(pattern, text, "the form RES[0]=R8G8B8A8_UNORM:64x32").groups()
    return register, Surface(f"PIPE_FORMAT_{format}", _triple(extent))


def _location(text: str) -> tuple[str, int]:
    found = _match(rf"({_PORT})=(\d{{1,3}})", text, "the form OUT[1]=3")
    return found[1], int(found[2])


def _type(text: str) -> tuple[str, str]:
    found = _match(rf"({_PORT})=({_TYPE})", text, "the form IN[1]=ivec2")
    return found[1], found[2]


def _attachments(text: str) -> dict[int, str]:
    _match(rf"({_TYPE})(,({_TYPE})){{0,7}}", text, "up to eight types such as vec4,uvec4")
    return dict(enumerate(text.split(",")))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--entry", type=int, default=0, metavar="INDEX", help="the instruction to start at (default: 0)")
    add("--private", type=int, metavar="BYTES", help=f"the size of private memory {_LEFT_OPEN}")
    add(
        "--surface",
        type=_surface,
        action="append",
        metavar="REGISTER=FORMAT:WxH",
        help="the image behind a RES or IMAGE register",
    )
    add_shared_arguments(parser)

    add = parser.add_argument_group("compute").add_argument
    add("--block", type=_triple, metavar="XxYxZ", help=f"the workgroup size, if not fixed {_LEFT_OPEN}")
    add("--local", type=int, metavar="BYTES", help=f"the size of local (shared) memory {_LEFT_OPEN}")
    add("--lockstep", action="store_true", help="use the lockstep schedule even if the kernel does not poll")

    add = parser.add_argument_group("graphics").add_argument
    add("--location", type=_location, action="append", metavar="REGISTER=N", help="move an input or output")
    add("--type", type=_type, action="append", metavar="REGISTER=TYPE", help="its type (default: vec4)")
    add("--attachments", type=_attachments, metavar="TYPE,...", help="the type of each colour attachment")
    add("--dual-source", action="store_true", help="COLOR[1] is the second source of a blend")
    add("--height", type=_number, metavar="ROWS", help=f"the height of the framebuffer {_LEFT_OPEN}")
    add("--first-instance", type=_number, metavar="N", help="that of every draw (default: ask the device)")


def compile_text(text: str, path: Path | None, args: argparse.Namespace) -> tuple[bytes, str]:
    program = parse(text, defines(args), directories=include_directories(args, path))
    surfaces, locations, types = (dict(pairs or ()) for pairs in (args.surface, args.location, args.type))
    located = {port.name for ports in program.ports.values() for port in ports.values() if not port.built_in}
    if undeclared := surfaces.keys() - program.bindable():
        raise Error(f"the program declares no {min(undeclared)}")
    if undeclared := {*locations, *types} - located:
        raise Error(f"the program declares no {min(undeclared)} that has a location")
    options = Options(
        entry=args.entry,
        block=args.block,
        local_memory=args.local,
        private_memory=args.private,
        lockstep=args.lockstep,
        surfaces=surfaces,
        version=target_version(args.target_env),
        locations=locations,
        types=types,
        attachments=args.attachments,
        dual_source=args.dual_source,
        framebuffer_height=args.height,
        first_instance=args.first_instance,
    )
    translation = translate(program, options)
    return translation.binary, translation.describe()
