"""Finds the file and line behind a place in a shader or in its module, to report a fault there."""

import re

from spvasm import ir
from vkrunner.errors import Location
from vkrunner.model.pipelines import Shader
from vkrunner.model.program import LinkedStage

# The name under which a compiler that needs one is given the shader's own source.
MAIN_SOURCE = "stdin"

_OPCODE_OR_SKIPPED = re.compile(r';[^\n]*|"(?:[^"\\]|\\.)*"|(?<!\S)(Op[A-Z])', re.DOTALL)


def locate(shader: Shader, line: int | None, column: int | None = None) -> Location:
    """Turn a line and column of a shader's source into a place in the file that holds the source."""
    file, first_line, first_column = shader.where
    if line is None:
        return Location(file, first_line)
    if shader.origins:  # The source was joined from several places.
        file, origin_line, indent = shader.origins[min(line, len(shader.origins)) - 1]
        return Location(file, origin_line, column + indent - 1 if column and indent else 0)
    return Location(file, max(first_line, 1) + line - 1, column + max(first_column - 1, 0) if column else 0)


def instruction_location(module: LinkedStage, position: int) -> Location:
    """The file and line behind the instruction at a `spvasm.ir` position, or else the shader's first."""
    return location_in(module.stage.shader, module.binary, position, module.edited)


def location_in(shader: Shader, binary: bytes, position: int, edited: bool = False) -> Location:
    if shader.language != "spirv":
        return _by_debug_lines(shader, binary, position)
    if isinstance(shader.source, bytes) or edited:
        return locate(shader, None)
    return locate(shader, _assembly_line(shader.source, position))


def _assembly_line(text: str, position: int) -> int | None:
    opcodes = (found for found in _OPCODE_OR_SKIPPED.finditer(text) if found[1])
    for number, found in enumerate(opcodes):
        if number == position:
            return text.count("\n", 0, found.start()) + 1
    return None


def _by_debug_lines(shader: Shader, binary: bytes, position: int) -> Location:
    """Compilers leave some blocks without an OpLine, so the nearest one before the instruction counts."""
    files: dict[int | None, str] = {}
    file, line = "", None
    for instruction in ir.parse(binary).instructions():
        if instruction.position > position:
            break
        if instruction.op == "OpString":
            files[instruction.result] = instruction.string()
        elif instruction.op == "OpLine" and instruction.operands[1]:
            file, line = files.get(instruction.operands[0], ""), instruction.operands[1]
    return locate(shader, line) if file in ("", MAIN_SOURCE) else Location(file, line or 0)
