"""The outside programs that planning runs. The command line and the API can name another for each."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from spvasm.errors import suggestion
from vkrunner.errors import SetupError


class Tool(NamedTuple):
    programs: tuple[str, ...]  # the names to look for
    remedy: str  # what to do if none is found
    version_option: str = "--version"
    python_package: str = ""  # one that holds the program in its `bin` folder


_SPIRV_TOOLS = "install spirv-tools (apt or conda-forge)"
TOOLS = {
    "glslang": Tool(("glslangValidator", "glslang"), "install glslang-tools (apt) or shaderc (conda-forge)"),
    "dxc": Tool(("dxc",), "install DXC, which the Vulkan SDK holds"),
    "slangc": Tool(("slangc",), "run `pip install --no-deps slangtorch`", "-v", "slangtorch"),
    "spirv-as": Tool(("spirv-as",), _SPIRV_TOOLS),
    "spirv-opt": Tool(("spirv-opt",), _SPIRV_TOOLS),
    "spirv-val": Tool(("spirv-val",), _SPIRV_TOOLS),
}


def parse_tools(options: Iterable[str]) -> dict[str, str]:
    """The programs by tool, from options of the form NAME=PROGRAM."""
    programs = {}
    for option in options:
        tool, _, program = option.partition("=")
        programs[tool] = program
        if not program:
            raise SetupError(f"a tool is given as NAME=PROGRAM, not as '{option}'")
    return programs


def choose_tools(programs: Mapping[str, str | os.PathLike[str]]) -> tuple[tuple[str, str], ...]:
    """The value of `Settings.tools`, from the program that the user gave for each tool."""
    for tool in programs:
        if tool not in TOOLS:
            hint = suggestion(tool, TOOLS) or f"; the tools are {', '.join(TOOLS)}"
            raise SetupError(f"there is no tool '{tool}'{hint}")
    return tuple((tool, _full_path(os.fspath(program))) for tool, program in sorted(programs.items()))


def choose_filter(command: str | Sequence[str] | None) -> tuple[str, ...]:
    """The value of `Settings.module_filter`. Text is split into words as a shell would, and no more."""
    if command is None:
        return ()
    import shlex

    try:
        words = shlex.split(command) if isinstance(command, str) else list(command)
    except ValueError as error:
        raise SetupError(f"cannot read the module filter: {error}") from None
    if not words:
        raise SetupError("the module filter is empty")
    return (_full_path(words[0]), *words[1:])


def _full_path(program: str) -> str:
    import shutil

    path = shutil.which(program)
    if path is None:
        raise SetupError(f"cannot run {program}: there is no such program")
    return os.path.abspath(path)
