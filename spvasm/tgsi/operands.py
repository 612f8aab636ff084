"""Operands: from their text to registers and resources that are known to be declared."""

import re
from functools import cache, lru_cache

from spvasm.errors import quoted
from spvasm.tgsi.declarations import FILES, check_file
from spvasm.tgsi.program import (
    BUFFERED_FILES,
    PORT_FILES,
    RESOURCE_FILES,
    SPACES,
    XYZW,
    Fault,
    Operand,
    Program,
    Resource,
    unknown,
)

# An index is a number, or a register with an offset, and may name its array: [3], or [ADDR[0].x+3](1).
_INDEX = r"\[(?:(\d{1,10})|(\w+\[\d{1,10}\](?:\.[XYZW]+)?)([-+]\d{1,10})?)\](?:\((\d{1,10})\))?"
# A sign, a bar for the absolute value, the file, up to two indices, a swizzle, and the closing bar.
_OPERAND = re.compile(rf"(-?)(\|?)(\w+)(?:(?:{_INDEX})??{_INDEX})?(?:\.(\w+))?(\|?)")
_PLAIN = re.compile(r"\s*(TEMP|ADDR|IMM|SV|IN|OUT)\[(\d{1,10})\](?:\.(\w+))?")

# In the dialect of 2012, these indices of RES need no declaration and name the four address spaces.
_SPACE_OF_INDEX = {32767: "GLOBAL", 32766: "LOCAL", 32765: "PRIVATE", 32764: "INPUT"}
_INDEX_OF_SPACE = {"R" + space: index for index, space in _SPACE_OF_INDEX.items()}


@cache
def _channels(letters: str | None) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """A suffix as a swizzle, whose last letter repeats, and as a write mask if it can be one."""
    if letters is None:
        return XYZW, XYZW
    alphabet = "RGBA" if letters[0] in "RGBA" else "XYZW"
    listed = tuple(map(alphabet.find, letters))
    if len(listed) > 4 or -1 in listed:
        raise Fault(f"a swizzle is up to four of x, y, z and w, not {letters[:20].lower()!r}", "." + letters)
    swizzle = listed + listed[-1:] * (4 - len(listed))
    is_in_order = list(listed) == sorted(set(listed))
    return swizzle, listed if is_in_order else ()


@lru_cache(4096)
def _read_plain(text: str) -> Operand | None:
    """Most operands are this simple, and are the same in any program, so one object serves them all."""
    found = _PLAIN.fullmatch(text)
    if not found:
        return None
    operand = Operand(text, found[1], int(found[2]), *_channels(found[3]))
    operand.is_simple = True
    return operand


def read_operand(program: Program, text: str) -> Operand:
    operand = (len(text) < 30 and _read_plain(text)) or _read_general(program, text)
    _resolve(program, operand)
    return operand


def _not_an_operand(text: str) -> Fault:
    return Fault(f"{quoted(text.strip())} is not an operand", text)


def _read_general(program: Program, text: str) -> Operand:
    words = text.split()
    found = _OPERAND.fullmatch("".join(words))
    has_split_number = len(words) > 1 and re.search(r"\d\s+\d", text)
    if not found or has_split_number:
        raise _not_an_operand(text)
    negate, absolute, file, *indices, letters, closing_bar = found.groups()
    if absolute != closing_bar:
        raise _not_an_operand(text)
    outer, inner = indices[:4], indices[4:]
    operand = Operand(text, file, 0, *_channels(letters))
    operand.negate, operand.absolute = bool(negate), bool(absolute)
    if negate or absolute:
        operand.mask = ()
    if any(inner):
        operand.index, operand.indirect, operand.array = _read_index(program, *inner)
    elif file in _INDEX_OF_SPACE:
        operand.file, operand.index = "RES", _INDEX_OF_SPACE[file]
    elif file != "NULL":
        raise Fault(f"expected a register such as TEMP[0], not {quoted(file)}", text)
    if any(outer):
        if file not in (*BUFFERED_FILES, "IN", "OUT"):
            raise Fault(f"{file[:60]} takes one index", text)
        operand.has_dimension = True
        operand.dimension, operand.dimension_indirect, _ = _read_index(program, *outer)
    if file == "CONSTBUF":
        operand.file, operand.dimension, operand.dimension_indirect = "CONST", operand.index, operand.indirect
        operand.index, operand.indirect = 0, None
    return operand


def _read_index(
    program: Program, number: str | None, register: str | None, offset: str | None, array: str | None
) -> tuple[int, Operand | None, int]:
    indirect = read_operand(program, register) if register else None
    if indirect and indirect.file not in ("ADDR", "TEMP", "SV", "IN", "IMM", "CONST"):
        raise Fault(f"{indirect.file} cannot be an index", indirect.text)
    return int(number or offset or 0), indirect, int(array or 0)


def _resolve(program: Program, operand: Operand) -> None:
    file, index = operand.file, operand.index
    if file in program.registers:
        declared = index in program.registers[file]
    elif file == "IMM":
        declared = index < len(program.immediates)
    elif file in PORT_FILES:
        _resolve_port(program, operand)
        return
    elif file in RESOURCE_FILES or file in BUFFERED_FILES:
        operand.resources = _resources(program, operand)
        return
    elif file == "NULL":
        return
    else:
        raise unknown("register file", file, (*FILES, "IMM"))
    if operand.indirect:
        _resolve_indirect(program, operand)
    elif not declared:
        raise Fault(f"{file}[{index}] is not declared", operand.text)


def _resolve_indirect(program: Program, operand: Operand) -> None:
    if operand.file not in ("TEMP", "IMM"):
        raise Fault(f"{operand.file} cannot be addressed indirectly", operand.text)
    if not (program.immediates if operand.file == "IMM" else program.registers["TEMP"]):
        raise Fault(f"no {operand.file} register is declared", operand.text)
    if operand.file == "TEMP":
        _check_array(program, operand)
        program.indexed.add(("TEMP", operand.array))


def _check_array(program: Program, operand: Operand) -> None:
    if operand.array and (operand.file, operand.array) not in program.arrays:
        raise Fault(f"no {operand.file} range is declared as ARRAY({operand.array})", operand.text)


def _resolve_port(program: Program, operand: Operand) -> None:
    """Check an operand in IN, OUT or SV against its declaration."""
    check_file(program, operand.file)
    if operand.indirect and operand.file == "SV":
        raise Fault("SV cannot be addressed indirectly", operand.text)
    if operand.indirect:
        _check_array(program, operand)
    ports = program.ports_of(operand)
    if not ports:
        raise Fault(f"{operand.file}[{operand.index}] is not declared", operand.text)
    if ports[0].per_vertex and not operand.has_dimension:
        example = f"{operand.file}[0][{ports[0].register}]"
        raise Fault(f"{ports[0].name} takes the index of a vertex first, as in {example}", operand.text)
    if operand.has_dimension and program.stage in ("VERT", "FRAG"):
        raise Fault(f"{operand.file} takes one index in a {program.stage} program", operand.text)
    if operand.indirect and operand.file == "OUT":
        program.indexed.add(("OUT", operand.array))


def _resources(program: Program, operand: Operand) -> dict[int, Resource]:
    file = operand.file
    declared = program.resources.get(file, {})
    buffered = file in BUFFERED_FILES
    index = operand.dimension if buffered else operand.index
    program.legacy |= file == "RES"
    if operand.dimension_indirect if buffered else operand.indirect:
        if not declared:
            raise Fault(f"no {file} register is declared", operand.text)
        return declared
    if file == "RES" and index in _SPACE_OF_INDEX:
        return {index: SPACES[_SPACE_OF_INDEX[index]]}
    if file == "MEMORY" and index == 0 and 0 not in declared and SPACES["LOCAL"] in declared.values():
        return {0: SPACES["LOCAL"]}  # Mesa declares shared memory as MEMORY[1], and uses it as MEMORY[0]
    if index not in declared:
        raise Fault(f"{file}[{index}] is not declared", operand.text)
    name = declared[index].name
    if buffered and not operand.indirect and operand.index >= program.lengths[name]:
        raise Fault(f"{name}[{operand.index}] is not declared", operand.text)
    return {index: declared[index]}
