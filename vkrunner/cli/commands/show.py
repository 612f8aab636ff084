"""`vkrunner show`."""

from argparse import ArgumentParser, Namespace

from vkrunner.cli.common import one_case, write_case
from vkrunner.cli.options import add_one_case, add_paths, add_reading


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    add_one_case(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
    add_reading(parser.add_argument)


def execute(options: Namespace) -> int:
    from vkrunner.casefiles.yaml.writer import write_yaml

    return write_case(one_case(options.paths, options.case), write_yaml, options)
