"""Joins the outputs of several runs, such as the shards of one."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from vkrunner.errors import SetupError
from vkrunner.files import writing
from vkrunner.reports import journal
from vkrunner.reports.folder import ReportFolder
from vkrunner.runner.file_names import EVIDENCE, JOURNAL, evidence_folder, file_name
from vkrunner.runner.result import Result


def merge(sources: Sequence[str], folder: ReportFolder) -> journal.Journal:
    """Write the joint JSON lines and evidence into `folder`. A source is an output folder or its lines."""
    paths = [os.path.join(source, JOURNAL) if os.path.isdir(source) else source for source in sources]
    folder.check(inputs=paths)
    parts = [(path, journal.read(path)) for path in paths]
    found: dict[str, tuple[Result, str]] = {}
    for path, part in parts:
        _check_devices(path, part, *parts[0])
        for result in part.results:
            if result.key in found:
                raise SetupError(f"{result.key} has a result in both {found[result.key][1]} and {path}")
            found[result.key] = result, path
    folder.clear(inputs=paths)
    headers = [header | {"merged": True} for _, part in parts for header in part.headers]
    results = [_with_evidence(result, Path(path).parent, folder) for result, path in found.values()]
    merged = journal.Journal(headers, results)
    journal.write(folder.journal, merged)
    return merged


def _check_devices(path: str, part: journal.Journal, first_path: str, first: journal.Journal) -> None:
    """Half of the cases on one device and half on another is a whole run of neither."""
    if not part.headers:
        raise SetupError(f"{path}: holds no run")
    if part.drivers() != first.drivers():
        raise SetupError(
            f"cannot merge results of different devices: {first_path} has {' and '.join(first.devices())}; "
            f"{path} has {' and '.join(part.devices())}"
        )


def _with_evidence(result: Result, source: Path, folder: ReportFolder) -> Result:
    # The lines may come from anywhere, so they must not make us copy from outside their own folder.
    evidence = source / result.evidence
    is_plain_name = re.fullmatch(rf"{EVIDENCE}/[\w-][\w.-]*", result.evidence)
    if not (is_plain_name and evidence.is_dir() and evidence.resolve().is_relative_to(source.resolve())):
        return result._replace(evidence="")
    place = evidence_folder(result.key)
    with writing(folder.path):
        _copy_files(evidence, folder.drafts / place)
    return result._replace(evidence=folder.add_evidence(place))


def _copy_files(source: Path, target: Path) -> None:
    """At any depth, without links. Names are made printable, since the folder lists each on a line."""
    target.mkdir(parents=True, exist_ok=True)
    for path in source.rglob("*"):
        if path.is_file() and not path.is_symlink():
            parts = path.relative_to(source).parts
            copy = target.joinpath(*(part if part.isprintable() else file_name(part) for part in parts))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
