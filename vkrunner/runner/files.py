"""Names files, and writes them so that a full or read-only disk gives one clear error and spoils nothing."""

import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from vkrunner.errors import SetupError

EVIDENCE = "failures"
DETAILS = "details.json"
DRIVER_LOG = "driver.log"
REPEAT_SCRIPT = "repeat.sh"


@contextmanager
def writing(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(f"cannot write {path}: {error.strerror or error}") from None


def write_all(descriptor: int, data: bytes | memoryview) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def replace_file(path: str, pieces: Iterable[str]) -> None:
    """Write all of a file, or leave it as it was."""
    target = os.path.realpath(path)
    if os.path.exists(target) and not os.path.isfile(target):
        raise SetupError(f"cannot write {path}: not a regular file")
    draft = f"{target}.{os.getpid()}.tmp"
    try:
        with writing(path):
            with open(draft, "w", encoding="utf-8", errors="backslashreplace") as file:
                file.writelines(pieces)
            os.replace(draft, target)
    finally:
        with suppress(OSError):
            os.unlink(draft)


def file_name(text: str) -> str:
    """A name that is safe on any file system and in a URL, and differs where the texts do."""
    safe = re.sub(r"^\.|[^A-Za-z0-9_.-]", "_", text)[:180]
    return safe if safe == text and safe else f"{safe}-{zlib.crc32(text.encode(errors='replace')):08x}"


def evidence_folder(key: str) -> str:
    """Where a failure's files go, within the output folder."""
    return f"{EVIDENCE}/{file_name(key)}"
