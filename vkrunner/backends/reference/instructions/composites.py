"""Instructions that only move values: building composites, taking them apart, and selecting."""

from collections.abc import Sequence

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference.context import Action, Context, Row, componentwise, pure
from vkrunner.backends.reference.faults import Cause
from vkrunner.backends.reference.layouts import Type
from vkrunner.backends.reference.values import (
    Data,
    Value,
    any_undefined,
    data_of,
    derived,
    mapped,
    scalars,
    selected,
)

_NO_COMPONENT = 0xFFFFFFFF  # in OpVectorShuffle


def undefined_value(context: Context, instruction: Instruction | None, kind: Type, text: str) -> Value:
    cause, faults = Cause(instruction, text), context.machine.faults
    return mapped(lambda zero: faults.spoil(zero, cause), kind.zero())


def part_of(composite: Value, indices: Sequence[int]) -> Value:
    for index in indices:
        composite = composite[index]
    return composite


def _with_part(composite: Value, indices: Sequence[int], part: Value) -> Value:
    if not indices:
        return part
    index, *deeper = indices
    return (*composite[:index], _with_part(composite[index], deeper, part), *composite[index + 1 :])


def _undefined(context: Context, instruction: Instruction) -> Action:
    what = context.names.get(instruction.result or 0) or "an undefined value"
    value = undefined_value(context, instruction, context.result_type(instruction), what)
    return context.compute(instruction, lambda: value)


def _construct(context: Context, instruction: Instruction) -> Action:
    kind = context.result_type(instruction)
    if kind.kind == "CooperativeMatrixKHR" or "Replicate" in instruction.op:
        count = len(kind.zero())
        return context.compute(instruction, lambda value: (value,) * count)
    if kind.kind == "Vector":
        return context.compute(instruction, lambda *parts: tuple(scalars(parts)))
    return context.compute(instruction, lambda *parts: parts)


def _extract(context: Context, instruction: Instruction) -> Action:
    composite, *indices = instruction.operands
    return context.compute(instruction, lambda value: part_of(value, indices), [composite])


def _insert(context: Context, instruction: Instruction) -> Action:
    part_id, composite_id, *indices = instruction.operands

    def insert(part: Value, composite: Value) -> Value:
        return _with_part(composite, indices, part)

    return context.compute(instruction, insert, [part_id, composite_id])


def _shuffle(context: Context, instruction: Instruction) -> Action:
    components, element = instruction.operands[2:], context.result_type(instruction).part(0)[0]
    missing = None
    if _NO_COMPONENT in components:
        missing = undefined_value(context, instruction, element, "a component that a shuffle leaves out")

    def shuffle(first: Value, second: Value) -> Value:
        both = first + second
        return tuple(missing if index == _NO_COMPONENT else both[index] for index in components)

    return context.compute(instruction, shuffle, instruction.operands[:2])


def _hits(context: Context, instruction: Instruction, vector: Value, index: Value) -> list[Value]:
    """For each component, whether the index names it."""
    data: Data = data_of(index)
    outside = (data >= np.uint32(len(vector))) & ~any_undefined([index])
    text = f"index {{}} is out of bounds for a vector of {len(vector)}"
    context.machine.forbid(instruction, outside, text, index)
    return [derived(data == number, index) for number in range(len(vector))]


def _extract_dynamic(context: Context, instruction: Instruction) -> Action:
    def extract(vector: Value, index: Value) -> Value:
        result = vector[0]
        for hit, component in zip(_hits(context, instruction, vector, index), vector, strict=True):
            result = selected(hit, component, result)
        return result

    return context.compute(instruction, extract)


def _insert_dynamic(context: Context, instruction: Instruction) -> Action:
    def insert(vector: Value, component: Value, index: Value) -> Value:
        hits = _hits(context, instruction, vector, index)
        return tuple(selected(hit, component, old) for hit, old in zip(hits, vector, strict=True))

    return context.compute(instruction, insert)


def _select(context: Context, instruction: Instruction) -> Action:
    is_one_condition = context.type_of(instruction.operands[0]).is_scalar
    return context.compute(instruction, selected if is_one_condition else componentwise(selected))


def _assume(context: Context, instruction: Instruction) -> Action:
    """A front end states a rule of its language in this way, and gives its words as the condition's name."""
    machine = context.machine
    text = context.names.get(instruction.operands[0]) or "what OpAssumeTrueKHR assumes is false"

    def assume(condition: Value) -> None:
        holds = machine.decisive(instruction, condition, "it assumes an undefined value:")
        machine.forbid(instruction, ~holds, text)

    return context.compute(instruction, assume)


ROWS: dict[str, Row] = {
    "OpUndef": _undefined,
    "OpCopyObject": pure(lambda value: value),
    "OpCopyLogical": pure(lambda value: value),
    "OpExpectKHR": pure(lambda value, expected: value),
    "OpAssumeTrueKHR": _assume,
    "OpCompositeConstruct": _construct,
    "OpCompositeConstructReplicateEXT": _construct,
    "OpCompositeExtract": _extract,
    "OpCompositeInsert": _insert,
    "OpVectorShuffle": _shuffle,
    "OpVectorExtractDynamic": _extract_dynamic,
    "OpVectorInsertDynamic": _insert_dynamic,
    "OpTranspose": pure(lambda matrix: tuple(zip(*matrix, strict=True))),
    "OpSelect": _select,
}
