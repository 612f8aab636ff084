"""The line-based files that deqp-runner's users keep: case lists, skips and flakes."""

import os
import re
import signal
from collections.abc import Iterable, Iterator, Sequence

from vkrunner.errors import Location, SetupError
from vkrunner.files import note_input

_MAX_CHARACTERS = 256 << 20
_MATCH_SECONDS = 2.0  # of processor time for one regular expression, for every 50,000 names
_FORMULA = "'*[=+@-]"  # A spreadsheet would evaluate such a field, unless an apostrophe comes first.

# deqp-runner's regular expressions are Rust's. Python would misread or refuse these parts of them.
_RUST = {
    "[:alnum:]": "0-9A-Za-z",
    "[:alpha:]": "A-Za-z",
    "[:blank:]": r" \t",
    "[:digit:]": "0-9",
    "[:graph:]": "!-~",
    "[:lower:]": "a-z",
    "[:print:]": " -~",
    "[:punct:]": r"!-/:-@\[-`{-~",
    "[:space:]": r"\s",
    "[:upper:]": "A-Z",
    "[:word:]": r"\w",
    "[:xdigit:]": "0-9A-Fa-f",
    r"\z": r"\Z",
    "(?<": "(?P<",
}


def read_lines(path: str) -> list[str]:
    note_input(path)
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(_MAX_CHARACTERS + 1)
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise SetupError(f"{path}: not UTF-8 text") from None
    if "\0" in text:
        raise SetupError(f"{path}: not UTF-8 text")
    if len(text) > _MAX_CHARACTERS:
        raise SetupError(f"{path}: larger than the limit of {_MAX_CHARACTERS >> 20} MiB")
    return text.splitlines()


def meaningful(path: str, lines: Iterable[str]) -> Iterator[tuple[Location, str]]:
    """The lines that are neither blank nor comments."""
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith("#"):
            yield Location(path, number), line


def fields(line: str, where: Location) -> list[str]:
    import csv

    try:
        row = next(csv.reader([line], skipinitialspace=True))
        return [re.sub(f"^'(?={_FORMULA})", "", field.strip()) for field in row]
    except csv.Error as error:
        raise SetupError(str(error), where) from None


def quoted(field: str) -> str:
    """A CSV field that `meaningful` and `fields` read back; bare, as deqp-runner needs, if it can be."""
    if re.match(_FORMULA, field):
        field = f"'{field}"
    if "," in field or '"' in field or field.startswith("#"):
        return '"' + field.replace('"', '""') + '"'
    return field


def read_caselists(paths: Iterable[str]) -> list[str]:
    """The names listed. A line that ends in `.txt` includes that file; a `.csv` gives its first column."""
    names: list[str] = []
    pending, seen = list(paths), set()
    while pending:
        path = pending.pop()
        if (real := os.path.realpath(path)) in seen:
            continue
        seen.add(real)
        for where, line in meaningful(path, read_lines(path)):
            if path.endswith(".csv"):
                names.append(fields(line, where)[0])
            elif line.endswith(".txt"):
                pending.append(os.path.join(os.path.dirname(path), line))
            else:
                names.append(line)
    return names


def _from_rust(pattern: str) -> str:
    return re.sub(r"\\.|\[:\w+:\]|\(\?<(?=\w)", lambda token: _RUST.get(token[0], token[0]), pattern)


class Patterns:
    """Unanchored regular expressions, one a line."""

    def __init__(self, paths: Sequence[str] = ()) -> None:
        self.paths = paths
        self._patterns: list[tuple[Location, re.Pattern[str]]] = []
        self._found: dict[str, Location | None] = {}
        for path in paths:
            for where, line in meaningful(path, read_lines(path)):
                try:
                    self._patterns.append((where, re.compile(_from_rust(line))))
                except (re.error, RecursionError, OverflowError) as error:
                    raise SetupError(f"not a regular expression: {error}", where) from None

    @property
    def texts(self) -> list[str]:
        return [pattern.pattern for _, pattern in self._patterns]

    def match_all(self, names: Sequence[str]) -> None:
        """Prepare `find` for these names, and refuse an expression that would backtrack without end.

        Only a signal can interrupt Python's matcher, so this must run in the main thread.
        """

        def give_up(number: int, frame: object) -> None:
            raise SetupError("this regular expression takes too long; nested repeats as in (a+)+ do", where)

        self._found = dict.fromkeys(names)
        handler = signal.signal(signal.SIGVTALRM, give_up)
        try:
            for where, pattern in reversed(self._patterns):  # The first line that matches is to stay.
                signal.setitimer(signal.ITIMER_VIRTUAL, _MATCH_SECONDS * max(1, len(names) / 50_000))
                self._found.update(dict.fromkeys(filter(pattern.search, names), where))
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.signal(signal.SIGVTALRM, handler)

    def find(self, name: str) -> Location | None:
        """The line that matches a name."""
        if name in self._found:
            return self._found[name]
        for where, pattern in self._patterns:
            if pattern.search(name):
                return where
        return None
