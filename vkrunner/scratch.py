"""Temporary folders for the programs that we run.

A worker that is killed cannot remove its own. So its supervisor gives it a prefix that no other process has,
and afterwards removes the folders that bear it. Workers import this before all else, so it imports little.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path

_prefix = "vkrunner-"


def new_prefix() -> str:
    return f"vkrunner-{os.urandom(8).hex()}-"


def use_prefix(prefix: str) -> None:
    global _prefix
    _prefix = prefix


@contextmanager
def folder_with(files: Iterable[tuple[str, str]]) -> Iterator[Path]:
    """`files` has the name and the text of each."""
    import tempfile
    from pathlib import Path

    with tempfile.TemporaryDirectory(prefix=_prefix) as folder:
        for name, text in files:
            Path(folder, name).write_text(text, "utf-8")
        yield Path(folder)


def remove_folders(prefix: str) -> None:
    import shutil
    import tempfile
    from pathlib import Path

    with suppress(OSError):  # With no usable place for them, there are none.
        for folder in Path(tempfile.gettempdir()).glob(f"{prefix}*"):
            shutil.rmtree(folder, ignore_errors=True)
