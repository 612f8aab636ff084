"""The command-line options that `spvasm tgsi` and `spvasm cl` share."""

import argparse
from pathlib import Path

from spvasm.environments import TARGET_ENVS
from spvasm.preprocess import split_define


def add_shared_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--target-env", metavar="ENV", choices=TARGET_ENVS, default="vulkan1.1", help="default: vulkan1.1")
    add("-D", dest="defines", action="append", default=[], metavar="NAME[=VALUE]", help="define a macro")
    add("-I", dest="directories", action="append", default=[], metavar="DIR", help="look here for includes")


def defines(args: argparse.Namespace) -> dict[str, str]:
    return dict(map(split_define, args.defines))


def include_directories(args: argparse.Namespace, source: Path | None) -> list[Path]:
    """The source's own folder, or the current one for standard input, and then those of `-I`."""
    return [source.parent if source else Path(), *map(Path, args.directories)]
