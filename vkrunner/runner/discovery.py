"""Finds the case files below some paths, and names their cases."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from vkrunner import casefiles
from vkrunner.errors import SetupError
from vkrunner.model.matrices import ListShapes, shapes_named_in
from vkrunner.runner.file_names import EVIDENCE, JOURNAL, SHOWN_STEM

_MAX_DEPTH = 100
_MAX_VISITS = 1000


class Entry(NamedTuple):
    """A case that has been found, and not yet loaded."""

    name: str
    path: str
    variant: str = ""  # what its parameters append to the name


class CaseFile(NamedTuple):
    path: str
    stem: str  # dotted
    suffix: str


def builtin_suite() -> str:
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    in_wheel = os.path.join(package, "cases")
    return in_wheel if os.path.isdir(in_wheel) else os.path.join(os.path.dirname(package), "cases")


def discover(paths: Sequence[str], list_shapes: ListShapes = tuple) -> list[Entry]:
    """Every case of `paths`, or of the built-in suite, sorted by name."""
    files = list(case_files(paths or [builtin_suite()]))
    # Files that differ only in their suffix keep it in their names.
    suffixes: dict[str, str] = {}
    contested = {file.stem for file in files if suffixes.setdefault(file.stem, file.suffix) != file.suffix}
    found: dict[str, Entry] = {}
    for path, stem, suffix in files:
        for entry in entries_of(path, stem + suffix if stem in contested else stem, list_shapes):
            other = found.setdefault(entry.name, entry)
            if other is not entry:
                raise SetupError(f"two cases are named {entry.name}: {other.path} and {path}")
    return sorted(found.values())


def entries_of(path: str, name: str, list_shapes: ListShapes = tuple) -> list[Entry]:
    try:
        variants = casefiles.variants(Path(path), list_shapes)
    except SetupError:
        raise
    except Exception:
        variants = [""]  # Loading it will fail in the same way, and give this case alone an Error.
    return [Entry(_printable(name + variant), path, variant) for variant in variants]


def same_variants(entries: Sequence[Entry]) -> bool:
    """Whether a file still has exactly these cases, which were found in it earlier."""
    earlier = {each.variant for each in entries}
    found = entries_of(entries[0].path, "", lambda: shapes_named_in(" ".join(earlier)))
    return {each.variant for each in found} == earlier


def _printable(name: str) -> str:
    """Escape what a list could not hold: each name has one line there, and is read without outer spaces."""
    if not name.isprintable():
        name = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in name)
    return name if name == name.strip() else name.replace(" ", "\\x20")


def case_files(paths: Sequence[str]) -> Iterable[CaseFile]:
    folders = [path for path in paths if os.path.isdir(path)]
    walked = (file for folder in folders for file in _walk(folder, "", (), Counter()))
    if len(paths) == len(folders) == 1:
        return walked
    unique: dict[str, CaseFile] = {}
    for file in (*walked, *_given([path for path in paths if not os.path.isdir(path)])):
        unique.setdefault(os.path.abspath(file.path), file)
    return unique.values()


def _given(paths: list[str]) -> Iterator[CaseFile]:
    if not paths:
        return
    common = os.path.commonpath([os.path.dirname(os.path.abspath(path)) for path in paths])
    for path in paths:
        stem, suffix = os.path.splitext(os.path.relpath(path, common) if path else "")
        if not os.path.lexists(path):
            raise SetupError(f"{path}: no such file or folder (to select cases by name, use --case)")
        if suffix.lower() not in casefiles.SUFFIXES:
            rule = f"a case file's name ends in {', '.join(sorted(casefiles.SUFFIXES))}"
            raise SetupError(f"{path}: {rule}; `vkrunner new` makes a case for a shader")
        yield CaseFile(path, stem.replace(os.sep, "."), suffix)


def _holds_evidence(folder: str, depth: int) -> bool:
    """Whether this is `REPORT/failures/NAME`, and the walk has come through REPORT.

    The copy of the case there would otherwise run again under `vkrunner run . --output out`.
    """
    report, name = os.path.split(os.path.dirname(folder))
    return depth >= 2 and name == EVIDENCE and os.path.isfile(os.path.join(report, JOURNAL))


def _walk(folder: str, group: str, above: tuple[str, ...], visits: Counter[str]) -> Iterator[CaseFile]:
    real = os.path.realpath(folder)
    if real in above:
        return  # a link to a folder that is being walked
    visits[real] += 1
    if visits[real] > _MAX_VISITS:  # Links between folders can multiply the paths without end.
        raise SetupError(f"{real}: links reach this folder in more than {_MAX_VISITS} ways")
    if len(above) > _MAX_DEPTH:
        raise SetupError(f"{folder}: folders may nest at most {_MAX_DEPTH} deep")
    try:
        with os.scandir(folder) as listing:
            items = [item for item in listing if not item.name.startswith(".")]
    except OSError as error:
        raise SetupError(f"{folder}: {error.strerror}") from None
    if _holds_evidence(folder, depth=len(above)):
        items = [item for item in items if os.path.splitext(item.name)[0] != SHOWN_STEM]
    for item in items:
        stem, suffix = os.path.splitext(item.name)
        is_link = item.is_symlink()
        if os.path.isdir(item) if is_link else item.is_dir():
            yield from _walk(item.path, f"{group}{item.name}.", (*above, real), visits)
        elif suffix.lower() in casefiles.SUFFIXES and (is_link or item.is_file()):
            # A broken link counts as a case, which is then an Error.
            yield CaseFile(item.path, group + stem, suffix)
