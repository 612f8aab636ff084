"""The errors that bad input raises."""

from collections.abc import Iterable

MAX_BYTES = 128 << 20  # of a module, as text or as a binary


class Error(Exception):
    """Input that cannot be assembled, disassembled or compiled. Lines and columns count from 1."""

    def __init__(
        self,
        message: str,
        line: int | None = None,
        column: int | None = None,
        source_line: str | None = None,
        file: str | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.line = line
        self.column = column
        self.source_line = source_line
        self.file = file

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)
        return (f"{place}: {self.message}" if place else self.message) + self.excerpt()

    def excerpt(self) -> str:
        """The offending line and a caret under the column, each after a newline; empty if unknown."""
        if self.source_line is None or self.column is None:
            return ""
        start = max(0, self.column - 80)
        shown = self.source_line[start : self.column + 80].rstrip().replace("\t", " ")
        shown = "".join(character if character.isprintable() else "?" for character in shown)
        return f"\n  {shown}\n  {' ' * (self.column - 1 - start)}^"


class Unsupported(Error):
    """Valid input that needs something which spvasm does not have."""


class BinaryError(Error):
    """A binary that is cut short or malformed.

    `offset` is that of the first bad word, in bytes. From `disassemble`, `listing` holds the text of all
    that could be read, with the faults marked.
    """

    def __init__(self, message: str, offset: int = 0, listing: str = "") -> None:
        super().__init__(message)
        self.offset = offset
        self.listing = listing


def too_large() -> Error:
    return Error(f"the input is larger than the limit of {MAX_BYTES >> 20} MiB")


def quoted(word: str) -> str:
    """A word of the input, as a message shows it."""
    return repr(word if len(word) <= 60 else word[:57] + "...")


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: `; did you mean X?`, or nothing if no X is likely."""
    import difflib

    word, by_lower_case = word[:100].lower(), {name.lower(): name for name in known}
    for name in difflib.get_close_matches(word, by_lower_case, n=5):
        if difflib.SequenceMatcher(None, name, word).ratio() >= 0.8 or _is_slip(word, name):
            return f"; did you mean {by_lower_case[name]}?"
    return ""


def _is_slip(word: str, name: str) -> bool:
    """For short words, where one letter is much: letters swapped, one wrong after the first, or a part."""
    if len(word) != len(name):
        shorter, longer = sorted((word, name), key=len)
        return longer.startswith(shorter) or longer.endswith(shorter)
    wrong = sum(typed != meant for typed, meant in zip(word, name, strict=True))
    return (wrong == 2 and sorted(word) == sorted(name)) or (wrong == 1 and word[0] == name[0])
