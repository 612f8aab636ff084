"""`vkrunner merge`."""

import sys
from argparse import ArgumentParser, Namespace

from vkrunner.reports import merging
from vkrunner.reports.folder import ReportFolder
from vkrunner.reports.terminal import Terminal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="DIR", help="folders of --output, or files of --results")
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="where the joint reports go")


def execute(options: Namespace) -> int:
    with ReportFolder(options.output) as folder:
        tally = merging.merge(options.paths, folder).tally()
        page = folder.write_reports()
    terminal = Terminal(sys.stdout, tally)
    terminal.summarize(tally.shortfall, timed=False)
    terminal.say(f"Report: {page}")
    terminal.close()
    return 0 if tally.ok else 1
