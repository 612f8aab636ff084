"""Sends a module through the user's own command, such as an optimizer that is being tested."""

import os
import re
import shlex
from functools import lru_cache

from vkrunner.errors import CaseError
from vkrunner.planning.environments import validation_rules
from vkrunner.planning.tools import ToolProgram, Tools, named_program
from vkrunner.scratch import folder_with

_PLACEHOLDER = re.compile(r"\{(?:in|out|env)\}")


def apply_filter(command: tuple[str, ...], binary: bytes, tools: Tools) -> bytes:
    program = named_program(command[0])
    name = os.path.basename(program.path)
    # Any other program may take `--version` for the name of a file.
    version = program.version() if name.startswith("spirv-") else name
    tools.used["module filter"] = f"{version} ({shlex.join(command)})"
    return _run(program, command[1:], binary)


@lru_cache(64)
def _run(program: ToolProgram, arguments: tuple[str, ...], binary: bytes) -> bytes:
    """`{in}` and `{out}` in an argument stand for files. Without them, the standard streams are used."""
    with folder_with(()) as folder:
        source, result = folder / "in.spv", folder / "out.spv"
        source.write_bytes(binary)
        values = {"{in}": str(source), "{out}": str(result), "{env}": validation_rules(binary)}
        filled = [_PLACEHOLDER.sub(lambda found: values[found[0]], each) for each in arguments]
        succeeded, output, errors = program.run(filled, binary)
        if any("{out}" in each for each in arguments):
            output = result.read_bytes() if result.exists() else b""
    if not succeeded or not output:
        raise CaseError(errors.strip()[:2000] or ("it gave no module" if succeeded else "it failed"))
    return output
