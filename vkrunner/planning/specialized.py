"""A module as its specialization leaves it, for the validator, which skips what may yet change."""

import struct

from spvasm import grammar, ir
from vkrunner.model.program import LinkedStage

_SPEC_ID = grammar.enumerant("Decoration", "SpecId")


def with_fixed_lengths(stage: LinkedStage) -> bytes | None:
    """A copy in which the specialized lengths of arrays are plain constants; None if there are none."""
    given = {spec_id: data for spec_id, data in stage.specialization if len(data) in (4, 8)}
    declarations = ir.ModuleScan(stage.binary).declarations
    lengths = {each.operands[1] for each in declarations if each.op == "OpTypeArray"}
    decorations = [
        each
        for each in declarations
        if each.op == "OpDecorate" and each.operands[1] == _SPEC_ID
        if each.operands[0] in lengths and each.operands[2] in given
    ]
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
