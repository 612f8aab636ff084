"""The `spvasm tgsi` command."""

import argparse
import re
from pathlib import Path

import spvasm
from spvasm.tgsi import Options, Surface, parse, translate


def _triple(text: str) -> tuple[int, int, int]:
    if not re.fullmatch(r"[1-9][0-9]{0,8}([x,][1-9][0-9]{0,8}){0,2}", text):
        raise argparse.ArgumentTypeError(f"expected up to three positive numbers such as 8x8, not {text!r}")
    x, y, z = [*map(int, re.split("[x,]", text)), 1, 1][:3]
    return x, y, z


def _surface(text: str) -> tuple[str, Surface]:
    found = re.fullmatch(r"((?:RES|IMAGE)\[\d+\])=(?:PIPE_FORMAT_)?(\w+):(.+)", text)
    if not found:
        raise argparse.ArgumentTypeError(f"expected the form RES[0]=R8G8B8A8_UNORM:64x32, not {text!r}")
    return found[1], Surface(f"PIPE_FORMAT_{found[2]}", _triple(found[3]))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, later = parser.add_argument, "(default: a specialization constant)"
    add("--entry", type=int, default=0, metavar="INDEX", help="the instruction to start at (default: 0)")
    add(
        "--block",
        type=_triple,
        metavar="XxYxZ",
        help=f"the workgroup size, unless the program fixes it {later}",
    )
    add("--local", type=int, metavar="BYTES", help=f"the size of local (shared) memory {later}")
    add("--private", type=int, metavar="BYTES", help=f"the size of private memory {later}")
    add("--lockstep", action="store_true", help="use the lockstep schedule even if the kernel does not poll")
    add(
        "--surface",
        type=_surface,
        action="append",
        default=[],
        metavar="REGISTER=FORMAT:WxH",
        help="the image behind a RES or IMAGE register",
    )
    add(
        "--target-env",
        metavar="ENV",
        choices=spvasm.TARGET_ENVS,
        default="vulkan1.1",
        help="default: vulkan1.1",
    )
    add("-D", dest="defines", action="append", default=[], metavar="NAME[=VALUE]", help="define a macro")
    add("-I", dest="directories", action="append", default=[], metavar="DIR", help="look here for includes")


def compile_text(text: str, path: Path | None, args: argparse.Namespace) -> tuple[bytes, str]:
    parts = (define.partition("=") for define in args.defines)
    defines = {name: value if equals else "1" for name, equals, value in parts}
    program = parse(text, defines, directories=[path.parent if path else Path(), *args.directories])
    surfaces = dict(args.surface)
    for register in sorted(surfaces.keys() - program.bindable()):
        raise spvasm.Error(f"the program declares no {register}")
    options = Options(
        entry=args.entry,
        block=args.block,
        local_memory=args.local,
        private_memory=args.private,
        lockstep=args.lockstep,
        surfaces=surfaces,
        version=spvasm.target_version(args.target_env),
    )
    translation = translate(program, options)
    return translation.binary, translation.describe()
