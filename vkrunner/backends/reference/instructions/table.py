"""The rows of all instructions: SPIR-V's by opcode, and those of GLSL.std.450 by their bare names."""

from dataclasses import replace

from spvasm import grammar
from spvasm.ir import Instruction
from vkrunner.backends.reference.context import Action, Context, Row
from vkrunner.backends.reference.instructions import (
    access,
    atomics,
    ballots,
    chains,
    composites,
    conversions,
    debugging,
    derivatives,
    dot_products,
    float_parts,
    floats,
    geometry,
    images,
    integers,
    matrices,
    packing,
    reductions,
    samples,
    subgroups,
)

_GLSL = "GLSL.std.450"


def _extended(context: Context, instruction: Instruction) -> Action | None:
    imported, number, *operands = instruction.operands
    name = context.definitions[imported].string()
    if name == _GLSL:
        op = grammar.table(_GLSL).by_value[number].name
    elif name == "NonSemantic.DebugPrintf":
        op = "DebugPrintf"
    elif name.startswith("NonSemantic."):
        return None
    else:
        raise context.unsupported(instruction, f"the instructions of {name}")
    return compile_instruction(context, replace(instruction, op=op, operands=tuple(operands)))


ROWS: dict[str, Row] = {
    "OpExtInst": _extended,
    "OpExtInstWithForwardRefsKHR": _extended,
    **dict.fromkeys(("OpNop", "OpLine", "OpNoLine", "OpSelectionMerge", "OpLoopMerge"), lambda *_: None),
    **access.ROWS,
    **atomics.ROWS,
    **ballots.ROWS,
    **chains.ROWS,
    **composites.ROWS,
    **conversions.ROWS,
    **debugging.ROWS,
    **derivatives.ROWS,
    **dot_products.ROWS,
    **float_parts.ROWS,
    **floats.ROWS,
    **geometry.ROWS,
    **images.ROWS,
    **integers.ROWS,
    **matrices.ROWS,
    **packing.ROWS,
    **reductions.ROWS,
    **samples.ROWS,
    **subgroups.ROWS,
}


def compile_instruction(context: Context, instruction: Instruction) -> Action | None:
    if instruction.op not in ROWS:
        raise context.unsupported(instruction, instruction.op)
    return ROWS[instruction.op](context, instruction)
