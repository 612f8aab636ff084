"""The `spvasm cl` command."""

import argparse
from pathlib import Path

from spvasm.opencl import Program


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kernel", metavar="NAME", help="compile this kernel alone (default: all)")
    parser.add_argument(
        "-D", dest="defines", action="append", default=[], metavar="NAME[=VALUE]", help="define a macro"
    )
    parser.add_argument(
        "-I", dest="directories", action="append", default=[], metavar="DIR", help="look here for includes"
    )
    parser.add_argument(
        "--options", default="", metavar="WORDS", help="options of clspv or OpenCL: --options=-pod-ubo"
    )


def compile_text(text: str, path: Path | None, args: argparse.Namespace) -> tuple[bytes, str]:
    options = [*args.options.split(), *(word for define in args.defines for word in ("-D", define))]
    program = Program(text, options, directories=[path.parent if path else Path(), *args.directories])
    compiled = program.compile(args.kernel)
    return compiled.binary, "\n".join(map(str, compiled.kernels.values()))
