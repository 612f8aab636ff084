"""The programs that compile, validate and optimize shaders: which one is used, and its version."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from vkrunner.errors import SetupError
from vkrunner.files import note_input
from vkrunner.model.tools import TOOLS
from vkrunner.native import find_program, run_program


class ToolProgram(NamedTuple):
    path: str
    modified: int = 0  # of a program that the user named, so that no cache outlives its rebuild

    def run(self, arguments: Sequence[str], standard_input: bytes = b"") -> tuple[bool, bytes, str]:
        return run_program([self.path, *arguments], standard_input)

    def version(self, option: str = "--version") -> str:
        return _version(self, option)


@cache
def _version(program: ToolProgram, option: str) -> str:
    _, output, errors = program.run([option])
    lines = (output.decode(errors="replace") or errors).strip().splitlines()
    return lines[0].strip()[:200] if lines else "unknown version"


def named_program(path: str) -> ToolProgram:
    note_input(path)
    try:
        return ToolProgram(path, os.stat(path).st_mtime_ns)
    except OSError as error:
        raise SetupError(f"cannot run {path}: {error.strerror}") from None


class Tools:
    """The tools of one case. `named` holds the user's choices, as `Settings.tools` does."""

    def __init__(self, named: Iterable[tuple[str, str]] = ()) -> None:
        self.named = dict(named)
        self.used: dict[str, str] = {}  # each tool that took part → its version and path

    def find(self, tool: str) -> ToolProgram | None:
        """The program for a key of TOOLS, which is then recorded as used."""
        if tool in self.named:
            program = named_program(self.named[tool])
        elif path := _installed(tool):
            program = ToolProgram(path)
        else:
            return None
        self.used[tool] = f"{program.version(TOOLS[tool].version_option)} ({program.path})"
        return program

    def need(self, tool: str) -> ToolProgram:
        program = self.find(tool)
        if program is None:
            raise SetupError(f"{tool} was not found: {TOOLS[tool].remedy}")
        return program


@cache
def _installed(tool: str) -> str | None:
    for name in TOOLS[tool].programs:
        if path := find_program(name):
            return path
    if package := TOOLS[tool].python_package:
        from importlib.util import find_spec

        spec = find_spec(package)
        for folder in (spec and spec.submodule_search_locations) or ():
            if os.access(path := os.path.join(folder, "bin", tool), os.X_OK):
                return path
    return None
