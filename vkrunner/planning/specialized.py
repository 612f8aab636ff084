"""Writes the values of specialization constants into a module."""

import struct
from collections.abc import Iterable, Mapping

from spvasm import grammar, ir
from vkrunner.model.program import LinkedStage

_SPEC_ID = grammar.enumerant("Decoration", "SpecId")


def _spec_id_decorations(
    declarations: Iterable[ir.Instruction], values: Mapping[int, bytes]
) -> list[ir.Instruction]:
    """Those of the constants that have a value. Their operands are the constant, SpecId and its number."""
    return [
        each
        for each in declarations
        if each.op == "OpDecorate" and each.operands[1] == _SPEC_ID and each.operands[2] in values
    ]


def with_defaults(binary: bytes, values: Mapping[int, bytes]) -> bytes:
    """The module with these values as the defaults of its specialization constants."""
    module = ir.parse(binary)
    decorations = _spec_id_decorations(module.declarations, values)
    by_result = {each.operands[0]: values[each.operands[2]] for each in decorations}
    signed = {each.result for each in module.declarations if each.op == "OpTypeInt" and each.operands[1]}
    for each in module.declarations:
        data = by_result.get(each.result or 0)
        if data is not None and each.op in ("OpSpecConstantTrue", "OpSpecConstantFalse"):
            each.op = "OpSpecConstantTrue" if any(data) else "OpSpecConstantFalse"
        elif data is not None and each.op == "OpSpecConstant":
            # A narrow integer fills its word with its sign.
            filler = b"\xff" if each.type in signed and data[-1] >> 7 else b"\0"
            size = 4 * len(each.operands)
            each.operands = struct.unpack(f"<{len(each.operands)}I", data.ljust(size, filler)[:size])
    return ir.write(module)


def with_fixed_lengths(stage: LinkedStage) -> bytes | None:
    """A copy in which the specialized lengths of arrays are plain constants; None if there are none.

    It is for the validator, which skips the checks of whatever specialization may yet change.
    """
    given = {spec_id: data for spec_id, data in stage.specialization if len(data) in (4, 8)}
    declarations = ir.ModuleScan(stage.binary).declarations
    lengths = {each.operands[1] for each in declarations if each.op == "OpTypeArray"}
    decorations = [each for each in _spec_id_decorations(declarations, given) if each.operands[0] in lengths]
    if not decorations:
        return None
    values = {each.operands[0]: given[each.operands[2]] for each in decorations}
    dropped = {each.position for each in decorations}
    module = ir.parse(stage.binary)
    module.declarations = [each for each in module.declarations if each.position not in dropped]
    for each in module.declarations:
        if each.op == "OpSpecConstant" and each.result in values:
            data = values[each.result]
            each.op, each.operands = "OpConstant", struct.unpack(f"<{len(data) // 4}I", data)
    return ir.write(module)
