"""`vkrunner show`."""

from argparse import ArgumentParser, Namespace

from vkrunner.cli.common import one_case, print_or_write
from vkrunner.cli.exits import complain
from vkrunner.cli.options import add_one_case, add_paths, add_reading
from vkrunner.errors import CaseError, NotSupported
from vkrunner.runner.jobs import Reading


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    add_one_case(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
    add_reading(parser.add_argument)


def execute(options: Namespace) -> int:
    from vkrunner.casefiles.yaml.writer import write_yaml

    entry = one_case(options.paths, options.case)
    try:
        text = write_yaml(Reading(options.target_env, tuple(options.tokens)).load(entry))
    except (CaseError, NotSupported) as error:
        complain(error)
        return 1
    print_or_write(text, options.output)
    return 0
