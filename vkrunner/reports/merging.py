"""Joins the outputs of several runs, such as the shards of one."""

import os
import shutil
from collections.abc import Sequence

from vkrunner.errors import SetupError
from vkrunner.files import writing
from vkrunner.reports import journal, output
from vkrunner.runner.files import evidence_folder
from vkrunner.runner.result import Result


def merge(sources: Sequence[str], folder: str) -> journal.Journal:
    """Write the joint JSON lines and evidence into `folder`. A source is an output folder or its lines."""
    headers: list[journal.Header] = []
    found: dict[str, tuple[Result, str]] = {}
    for source in sources:
        path = os.path.join(source, output.JOURNAL) if os.path.isdir(source) else source
        part = journal.read(path)
        if not part.headers:
            raise SetupError(f"{path}: holds no run")
        if os.path.realpath(path) == os.path.realpath(os.path.join(folder, output.JOURNAL)):
            raise SetupError(f"{source} is both an input and the output")
        headers += [header | {"merged": True} for header in part.headers]
        for result in part.results:
            if result.key in found:
                raise SetupError(f"{result.key} has a result in both {found[result.key][1]} and {path}")
            found[result.key] = result, path
    output.prepare(folder)
    results = [_with_evidence(result, os.path.dirname(path), folder) for result, path in found.values()]
    return journal.rewrite(os.path.join(folder, output.JOURNAL), journal.Journal(headers, results))


def _with_evidence(result: Result, source: str, folder: str) -> Result:
    # From its name, and not from the file, which could point anywhere.
    place = evidence_folder(result.key)
    if not result.evidence or not os.path.isdir(os.path.join(source, place)):
        return result._replace(evidence="")
    with writing(folder):
        shutil.copytree(os.path.join(source, place), os.path.join(folder, place), dirs_exist_ok=True)
    return result._replace(evidence=place)
