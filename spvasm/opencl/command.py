"""The `spvasm cl` command."""

import argparse
from pathlib import Path

from spvasm.compiler_options import add_shared_arguments, defines, include_directories
from spvasm.opencl.program import Program


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kernel", metavar="NAME", help="compile this kernel alone (default: all)")
    add_shared_arguments(parser)
    parser.add_argument(
        "--options", default="", metavar="WORDS", help="options of clspv or OpenCL: --options=-pod-ubo"
    )


def compile_text(text: str, path: Path | None, args: argparse.Namespace) -> tuple[bytes, str]:
    program = Program(text, args.options.split(), defines(args), directories=include_directories(args, path))
    compiled = program.compile(args.kernel, args.target_env)
    return compiled.binary, "\n".join(map(str, compiled.kernels.values()))
