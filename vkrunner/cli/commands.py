"""The small commands: `list`, `devices`, `merge` and `convert`."""

import sys
from argparse import Namespace
from pathlib import Path

from vkrunner.cli import complain
from vkrunner.cli.common import selected
from vkrunner.errors import CaseError, NotSupported, SetupError
from vkrunner.model.outcome import Settings
from vkrunner.runner.discovery import discover
from vkrunner.runner.files import writing
from vkrunner.runner.lists import Patterns
from vkrunner.runner.selection import select


def list_cases(options: Namespace) -> int:
    skips = Patterns(options.skips)
    selection = selected(options).narrowed(lambda name: not skips.find(name))
    sys.stdout.write("".join(f"{entry.name}\n" for entry in selection.entries))
    for name in selection.missing:
        complain(f"Missing: no case is named {name}")
    return 1 if selection.missing else 0


def devices(options: Namespace) -> int:
    from vkrunner.backends.vulkan.drivers import find_driver
    from vkrunner.execute import list_devices
    from vkrunner.reports.journal import describe

    for driver in options.driver or [None]:
        for device in list_devices(Settings(icd=find_driver(driver) if driver else None)):
            print(f"{device.number}: {describe(device)} ({device.kind})")
            if options.verbose:
                print("".join(f"    {extension}\n" for extension in sorted(device.extensions)), end="")
    return 0


def merge(options: Namespace) -> int:
    from vkrunner.reports import merging, output
    from vkrunner.reports.terminal import Terminal

    tally = merging.merge(options.paths, options.output).tally()
    terminal = Terminal(sys.stdout, tally)
    terminal.summarize(tally.shortfall, timed=False)
    terminal.say(f"Report: {output.write_reports(options.output)}")
    terminal.close()
    return 0 if tally.ok else 1


def convert(options: Namespace) -> int:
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
    if not options.output:
        sys.stdout.write(text)
    elif Path(options.output).resolve() == Path(path).resolve():
        raise SetupError(f"{path}: the output would overwrite the input")
    else:
        with writing(options.output):
            Path(options.output).write_text(text, "utf-8")
    return 0
