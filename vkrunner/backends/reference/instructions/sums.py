"""Bounds for a sum of several floats, which a driver may add in any order unless NoContraction forbids it."""

from collections.abc import Sequence
from typing import NamedTuple

from spvasm.ir import Instruction
from vkrunner.backends.reference.context import Context
from vkrunner.backends.reference.instructions.rounding import span_of
from vkrunner.backends.reference.intervals import Precision, Span, total
from vkrunner.backends.reference.values import Value

_SEGMENT_STARTS = ("OpLabel", "OpFunctionCall", "OpControlBarrier")
_FARTHEST_BACK = 200  # instructions
_MOST_TERMS = 16


def _is_loose_sum(context: Context, instruction: Instruction) -> bool:
    is_sum = instruction.op in ("OpFAdd", "OpFSub")
    return is_sum and not context.is_decorated(instruction.result, "NoContraction")


def _is_at_hand(context: Context, earlier: Instruction, instruction: Instruction) -> bool:
    """Whether both are in one segment, so that the earlier one's operands still have their values."""
    if not 0 < instruction.position - earlier.position <= _FARTHEST_BACK:
        return False
    between = context.instructions[earlier.position : instruction.position]
    return not any(each.op in _SEGMENT_STARTS for each in between)


class Term(NamedTuple):
    id: int
    is_negated: bool = False


def _operands(addition: Instruction, is_negated: bool) -> list[Term]:
    first, second = addition.operands
    return [Term(first, is_negated), Term(second, is_negated != (addition.op == "OpFSub"))]


def terms_of(context: Context, instruction: Instruction) -> list[Term]:
    """Of a sum whose operands are sums themselves. Any other instruction has none."""
    if not _is_loose_sum(context, instruction):
        return []
    terms: list[Term] = []
    waiting = _operands(instruction, is_negated=False)
    while waiting and len(terms) + len(waiting) < _MOST_TERMS:
        term = waiting.pop()
        definition = context.definitions[term.id]
        if _is_loose_sum(context, definition) and _is_at_hand(context, definition, instruction):
            waiting += _operands(definition, term.is_negated)
        else:
            terms.append(term)
    terms += waiting
    return terms if len(terms) > 2 else []


def in_any_order(terms: list[Term], values: Sequence[Value], precision: Precision) -> Span:
    spans = [span_of(value, precision) for value in values]
    with_signs = [-span if term.is_negated else span for term, span in zip(terms, spans, strict=True)]
    result: Span = total(with_signs)
    return result
