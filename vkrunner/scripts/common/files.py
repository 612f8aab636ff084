"""Files that a script names."""

from pathlib import Path

from vkrunner.errors import CaseError, Location


def read_bytes(path: Path, where: Location) -> bytes:
    try:
        return path.read_bytes()
    except (OSError, ValueError) as error:
        raise CaseError(str(error), where) from None


def read_text(path: Path, where: Location) -> str:
    return read_bytes(path, where).decode("utf-8-sig", "replace")
