"""Finds native libraries and programs, in this Python's environment first."""

import os
import sys
from collections.abc import Callable
from ctypes import CDLL
from functools import cache
from typing import Any, TypeVar

Library = TypeVar("Library")


def load_library(dlopen: Callable[[str], Library], *names: str) -> Library | None:
    """The first of `names` that loads."""
    for path in (*(os.path.join(sys.prefix, "lib", name) for name in names), *names):
        try:
            return dlopen(path)
        except OSError:
            continue
    return None


def declare(library: CDLL, **signatures: tuple[Any, ...]) -> CDLL:
    """Give functions their C types: the result's, then the parameters'."""
    for name, (result, *parameters) in signatures.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
    return library


@cache
def find_program(name: str) -> str | None:
    import shutil

    return shutil.which(name, path=os.pathsep.join([os.path.join(sys.prefix, "bin"), *os.get_exec_path()]))


def run_program(command: list[str], standard_input: bytes) -> tuple[bool, bytes, str]:
    """Whether it succeeded, its output, and its error output as text."""
    import subprocess

    try:
        done = subprocess.run(command, input=standard_input, capture_output=True)
    except (OSError, ValueError) as error:
        return False, b"", f"cannot run {command[0]}: {error}"
    errors = done.stderr.decode(errors="replace")
    if done.returncode < 0:
        errors += f"{command[0]} died of signal {-done.returncode}"
    return done.returncode == 0, done.stdout, errors
