"""Sends a module through the user's own command, such as an optimizer that is being tested."""

import os
import shlex
from functools import lru_cache

from vkrunner.errors import CaseError
from vkrunner.planning.environments import validation_rules
from vkrunner.planning.sources import folder_with
from vkrunner.planning.tools import Program, Tools, named_program


def apply_filter(command: tuple[str, ...], binary: bytes, tools: Tools) -> bytes:
    program = named_program(command[0])
    tools.used["module filter"] = shlex.join(command)
    if os.path.basename(program.path) == "spirv-opt":  # any other program may not know `--version`
        tools.used["module filter"] += f": {program.version()}"
    return _run(program, command[1:], binary)


@lru_cache(64)
def _run(program: Program, arguments: tuple[str, ...], binary: bytes) -> bytes:
    """`{in}` and `{out}` in an argument stand for files. Without them, the standard streams are used."""
    with folder_with(()) as folder:
        source, result = folder / "in.spv", folder / "out.spv"
        source.write_bytes(binary)
        filled = [
            each.replace("{in}", str(source))
            .replace("{out}", str(result))
            .replace("{env}", validation_rules(binary))
            for each in arguments
        ]
        succeeded, output, errors = program.run(filled, binary)
        if any("{out}" in each for each in arguments):
            output = result.read_bytes() if result.exists() else b""
    if not succeeded or not output:
        raise CaseError(errors.strip()[:2000] or ("it gave no module" if succeeded else "it failed"))
    return output
