"""`vkrunner convert`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from vkrunner.casefiles import YAML_SUFFIXES
from vkrunner.cli.common import one_case, write_case
from vkrunner.cli.options import add_one_case, add_reading
from vkrunner.planning.shaderc import warm_up_for


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs=1, metavar="FILE", help="a case in any format")
    text = "its suffix picks the format (default: print a script as YAML, and YAML as AmberScript)"
    add("-o", "--output", metavar="FILE", help=text)
    add_one_case(parser)
    add_reading(add)


def execute(options: Namespace) -> int:
    warm_up_for(options.paths)
    from vkrunner.casefiles.writing import writer_for

    entry = one_case(options.paths, options.case)
    default_suffix = ".amber" if Path(entry.path).suffix.lower() in YAML_SUFFIXES else ".yaml"
    return write_case(entry, writer_for(Path(options.output or "").suffix or default_suffix), options)
