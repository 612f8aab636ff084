"""Reading a case file, or a file that it names, with one error for each way in which that fails."""

import stat
from pathlib import Path

from vkrunner.errors import CaseError, Location
from vkrunner.files import note_input

MAX_TEXT = 64 << 20
MAX_DATA = 4 << 30


def file_size(path: Path, limit: int, where: Location | None = None) -> int:
    """The size of a regular file of at most `limit` bytes. `where` is the place that names it."""
    note_input(path)
    try:
        status = path.stat()
    except (OSError, ValueError) as error:
        raise _unreadable(path, getattr(error, "strerror", None) or str(error), where) from None
    if not stat.S_ISREG(status.st_mode):
        raise _unreadable(path, "it is not a regular file", where)
    if status.st_size > limit:
        raise _unreadable(path, f"it is larger than the limit of {limit >> 20} MiB", where)
    return status.st_size


def read_bytes(path: Path, limit: int = MAX_TEXT, where: Location | None = None) -> bytes:
    file_size(path, limit, where)
    try:
        return path.read_bytes()
    except OSError as error:
        raise _unreadable(path, error.strerror or str(error), where) from None


def decode(data: bytes, path: Path) -> str:
    """UTF-8 text, with `\\n` for every newline."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise CaseError("this is not UTF-8 text", Location(str(path), line)) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise CaseError("this is not UTF-8 text: it has a NUL byte", Location(str(path), line))
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(path: Path, where: Location | None = None) -> str:
    return decode(read_bytes(path, MAX_TEXT, where), path)


def _unreadable(path: Path, reason: str, where: Location | None) -> CaseError:
    return CaseError(f"cannot read {path if where else 'the file'}: {reason}", where or Location(str(path)))
