"""Narrows the cases that were found to the ones that were asked for."""

import fnmatch
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from vkrunner.runner.discovery import Entry

_WILDCARD = re.compile(r"[*?[]")


class Shard(NamedTuple):
    number: int  # from 1
    total: int

    def holds(self, name: str) -> bool:
        """Depends on the name alone, so that adding a case moves no other."""
        index = zlib.crc32(name.encode(errors="replace")) * self.total // 2**32
        return index == self.number - 1


class Selection(NamedTuple):
    entries: list[Entry]
    missing: list[str]  # the names and patterns given that match nothing
    whole: str = ""  # of a shard: a checksum of the names that were divided
    found: Sequence[Entry] = ()  # every case of the paths, selected or not

    @property
    def names(self) -> list[str]:
        return [*(entry.name for entry in self.entries), *self.missing]

    def narrowed(self, keep: Callable[[str], bool]) -> "Selection":
        entries = [entry for entry in self.entries if keep(entry.name)]
        return self._replace(entries=entries, missing=list(filter(keep, self.missing)))

    def part(self, shard: Shard) -> "Selection":
        names = "\n".join(entry.name for entry in self.entries)
        return self.narrowed(shard.holds)._replace(whole=f"{zlib.crc32(names.encode(errors='replace')):08x}")


def literal(name: str) -> str:
    """The pattern that matches a name, whatever characters it holds."""
    return _WILDCARD.sub(r"[\g<0>]", name)


def _groups(name: str) -> Iterator[str]:
    """A name, and each group that holds it."""
    while name:
        yield name
        name = name.rpartition(".")[0]


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Tells whether one of `patterns` is a name itself, one of its groups, or a glob that matches it."""
    exact = set(patterns)
    globs = [fnmatch.translate(pattern) for pattern in exact if _WILDCARD.search(pattern)]
    glob = re.compile("|".join(globs) or "(?!)").match
    return lambda name: not exact.isdisjoint(_groups(name)) or glob(name) is not None


def _unknown(patterns: set[str], entries: list[Entry]) -> list[str]:
    """The patterns that match no case."""
    for entry in entries:
        if not patterns:
            break
        patterns.difference_update(_groups(entry.name))
    names = [entry.name for entry in entries]
    return sorted(each for each in patterns if not (_WILDCARD.search(each) and fnmatch.filter(names, each)))


def select(
    found: list[Entry],
    cases: Sequence[str] = (),
    caselist: Sequence[str] | None = None,
    exclude: Sequence[str] = (),
) -> Selection:
    """The cases that match `cases` and `caselist`, where given, and not `exclude`."""
    selection = Selection(found, _unknown({*cases, *(caselist or ())}, found), found=found)
    if cases:
        selection = selection.narrowed(matcher(cases))
    if caselist is not None:
        listed = matcher(caselist)
        mistyped = set(cases).intersection(selection.missing)  # These are Missing, listed or not.
        selection = selection.narrowed(lambda name: listed(name) or name in mistyped)
    if exclude:
        excluded = matcher(exclude)
        selection = selection.narrowed(lambda name: not excluded(name))
    return selection
