"""`vkrunner show`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from vkrunner.casefiles import SUFFIXES, YAML_SUFFIXES
from vkrunner.cli.common import one_case, write_case
from vkrunner.cli.options import add_one_case, add_paths, add_reading
from vkrunner.errors import SetupError


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    add_one_case(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help="the YAML file (default: standard output)")
    add_reading(parser.add_argument)


def execute(options: Namespace) -> int:
    from vkrunner.casefiles.yaml.writer import write_yaml

    suffix = Path(options.output or "").suffix.lower()
    if suffix in SUFFIXES and suffix not in YAML_SUFFIXES:
        raise SetupError(f"{options.output}: `show` writes YAML; `vkrunner convert` makes a script")
    return write_case(one_case(options.paths, options.case), write_yaml, options, is_draft=True)
