"""The supervisor's part of a failure's folder: what happened, and a script that repeats it.

The worker has left the case, its modules and its buffers there. The script names no path of this machine,
so that the folder can be sent to someone else.
"""

import os
import shlex
import shutil
from argparse import Namespace
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from vkrunner.cli.drivers import Driver
from vkrunner.files import writing
from vkrunner.model.tools import parse_tools
from vkrunner.reports.journal import describe
from vkrunner.runner.discovery import Entry
from vkrunner.runner.file_names import DRIVER_LOG, MESSAGE, REPEAT_SCRIPT, SHADER_LOG, SHOWN_STEM
from vkrunner.runner.labels import usual_name
from vkrunner.runner.result import Result
from vkrunner.runner.selection import literal

_SCRIPT = """\
#!/bin/sh
# Runs the case in this folder. It failed on {device}.
# Options are passed on. Set VKRUNNER if the command is not on PATH.
case " $*" in
    *" --driver"* | *" --device"*) ;;
    *) set -- {choice} "$@" ;;
esac
exec "${{VKRUNNER:-vkrunner}}" run "$(dirname "$0")"/{case} {options} "$@"
"""


def complete_folder(folder: Path, entry: Entry, result: Result, driver: Driver, options: Namespace) -> None:
    device = describe(driver.device)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        case, reading = _case_file(folder, entry, result.reads or (), options)
        script = _SCRIPT.format(
            device=" ".join(device.split()),
            choice=shlex.join(_device_options(driver, options)),
            case=shlex.quote(str(case.relative_to(folder))),
            options=shlex.join([*reading, *_running_options(options)]),
        )
        files = {
            MESSAGE: f"{result.key}: {result.status} on {device}\n{result.explanation}\n",
            DRIVER_LOG: result.log,
            REPEAT_SCRIPT: script,
        }
        files[MESSAGE] += "".join(f"{tool}: {version.partition(' (')[0]}\n" for tool, version in result.tools)
        if result.printed:
            files[SHADER_LOG] = f"{result.printed_text}\n"
        for name, text in files.items():
            (folder / name).write_text(text, "utf-8", "surrogateescape")
        (folder / REPEAT_SCRIPT).chmod(0o755)


def _case_file(
    folder: Path, entry: Entry, reads: Iterable[str], options: Namespace
) -> tuple[Path, list[str]]:
    """The case in the folder, and the options that reading it takes.

    A case that did not load has not been shown, and is copied as it is, with the files that it read.
    """
    shown = folder / f"{SHOWN_STEM}.yaml"
    if shown.exists():
        return shown, []
    copy = _copy_sources(folder, entry.path, reads)
    reading = [word for token in options.tokens for word in ("-D", "=".join(token))]
    if entry.variant:
        reading.append(f"--case={literal(copy.stem + entry.variant)}")
    if options.target_env:
        reading.append(f"--target-env={options.target_env}")
    return copy, reading


def _copy_sources(folder: Path, case: str, reads: Iterable[str]) -> Path:
    """Several files keep their names and their places relative to one another. Returns the case's copy."""
    case = os.path.abspath(case)
    sources = {case, *map(os.path.normpath, filter(os.path.isfile, reads))}
    if len(sources) == 1:
        copies = {case: folder / f"{SHOWN_STEM}{Path(case).suffix}"}
    else:
        root = os.path.commonpath(sources)
        copies = {
            source: folder / f"{SHOWN_STEM}.files" / os.path.relpath(source, root) for source in sources
        }
    for source, copy in copies.items():
        with suppress(OSError):
            if os.path.isfile(source):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, copy)
    return copies[case]


def _device_options(driver: Driver, options: Namespace) -> list[str]:
    """An ICD file means nothing elsewhere. The device's name finds the same one, or none."""
    name = driver.given and usual_name(driver.given, driver.device)
    words = [f"--driver={name}"] if name else []
    return [*words, f"--device={driver.device.name}"] if options.device or not name else words


def _running_options(options: Namespace) -> list[str]:
    flags = {
        "--validation": options.validation,
        "--no-spirv-val": not options.validate_modules,
        "--no-printf": not options.printing,
    }
    words = [f"--timeout={options.timeout:g}", *(flag for flag, given in flags.items() if given)]
    # The user's own programs go by their names alone, so the reader's PATH must have them.
    words += [f"--tool={tool}={Path(program).name}" for tool, program in parse_tools(options.tools).items()]
    if options.filter_modules:
        program, *arguments = shlex.split(options.filter_modules)
        words.append(f"--filter-modules={shlex.join([Path(program).name, *arguments])}")
    return words
