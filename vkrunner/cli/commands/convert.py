"""`vkrunner convert`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from vkrunner.cli.exits import complain
from vkrunner.errors import CaseError, NotSupported, SetupError
from vkrunner.files import write_output
from vkrunner.runner.discovery import discover
from vkrunner.runner.selection import select


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs=1, metavar="FILE")
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
    parser.add_argument("--case", metavar="NAME", help="which one, if the file has `params`")


def execute(options: Namespace) -> int:
    from vkrunner.casefiles.convert import convert as converted

    (path,) = options.paths
    if Path(path).is_dir():
        raise SetupError(f"{path}: a folder; convert takes one file")
    found = discover([path])
    chosen = select(found, [options.case] if options.case else []).entries
    if len(chosen) != 1:
        raise SetupError(f"{path}: choose one of its {len(found)} cases, as with --case {found[0].name}")
    try:
        text = converted(Path(path), chosen[0].variant)
    except (CaseError, NotSupported) as error:
        complain(error)
        return 1
    if options.output:
        write_output(options.output, text, inputs=[path])
    else:
        sys.stdout.write(text)
    return 0
