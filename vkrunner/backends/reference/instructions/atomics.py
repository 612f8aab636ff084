"""Atomic instructions and fences."""

from collections.abc import Callable

import numpy as np

from spvasm.ir import Instruction
from spvasm.records import record
from vkrunner.backends.reference import memory
from vkrunner.backends.reference.context import Action, Context, Row
from vkrunner.backends.reference.machine import Window
from vkrunner.backends.reference.memory_model import Access
from vkrunner.backends.reference.races import Touch
from vkrunner.backends.reference.turns import Turns
from vkrunner.backends.reference.values import (
    Data,
    Marked,
    Value,
    all_bits,
    any_uncertain,
    bits,
    data_of,
    first_cause,
    is_uncertain,
    marked,
    picked,
    signed,
    undefined_of,
    with_marks,
)
from vkrunner.data.values import Array

# These set some bits whatever was there, which is how bytes are stored into words.
_MASKING = (np.bitwise_and, np.bitwise_or)


def _as_signed(function: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Array]:
    return lambda a, b: bits(function(signed(a), signed(b)))


def _replace(old: Array, new: Array) -> Array:
    return new


@record(frozen=True)
class Atomic:
    """The row of an atomic instruction."""

    combine: Callable[[Array, Array], Array] | None = None  # associative. None: a load or a comparison
    negates: bool = False  # its operand, before it combines that
    reads: bool = True
    writes: bool = True
    commutes: bool = True  # whether what several of its kind leave is the same in any order

    @property
    def compares(self) -> bool:
        return self.writes and self.combine is None

    def __call__(self, context: Context, instruction: Instruction) -> Action:
        compiled = _CompiledAtomic(self, context, instruction)
        return context.compute(instruction, compiled.run, compiled.ids)


class _CompiledAtomic:
    def __init__(self, row: Atomic, context: Context, instruction: Instruction) -> None:
        self._row, self._context, self._machine = row, context, context.machine
        self._instruction, self._site = instruction, memory.Site(instruction)
        pointer, scope, semantics, *values = instruction.operands
        unequal_semantics = values.pop(0) if row.compares else semantics
        self._semantics = context.semantics(scope, semantics), context.semantics(scope, unequal_semantics)
        self.ids = [pointer, *values]
        self._type = context.result_type(instruction) if row.reads else context.type_of(values[0])
        if not self._type.is_scalar:
            raise context.unsupported(instruction, "atomics on vectors")
        if row.writes:
            context.note_write(pointer)

    def run(self, pointer: Value, *values: Value) -> Value:
        machine = self._machine
        machine.trace.uses_atomics = True
        verb = "writes"
        if self._row.reads:
            machine.atomic_reads += 1
            verb = "changes memory" if self._row.writes else "reads"
        return memory.through(machine, self._site, pointer, self._type, verb, self._in_window, *values)

    def _in_window(self, window: Window, offsets: Data, *values: Value) -> Value:
        machine, region = self._machine, window.region
        index = machine.lanes.spread(memory.scalar_index(offsets, self._type.dtype))
        turns = Turns(index, machine.behaviour.backwards)
        for value in values:
            memory.check_stored(machine, self._instruction, region, value)
        # From here on, values are in the order of the turns.
        old = region.load(turns.index, self._type.dtype)
        operands = [picked(value, turns.order) for value in values]
        if type(old) is Marked and self._row.writes and self._row.combine not in (_replace, *_MASKING):
            memory.check_stored(machine, self._instruction, region, turns.unsorted(old))
        found, left, writes = self._take_turns(turns, data_of(old), operands)
        if memory.may_race(machine, region):
            self._observe(window, turns, index, turns.unsorted(writes))
        if not self._row.writes:
            return turns.unsorted(with_marks(old, chosen=np.bool_(bool(self._rival_writers()))))
        if (bits(found) != bits(left)).any():
            machine.atomic_changes += 1
        if machine.behaviour.bounds or Marked in map(type, (old, *operands)):
            found, left = self._with_marks(turns, old, operands, found, left)
        last = np.flatnonzero(turns.is_last)
        region.store(turns.index[last], picked(left, last))
        return turns.unsorted(found) if self._row.reads else None

    def _take_turns(self, turns: Turns, initial: Array, operands: list[Value]) -> tuple[Array, Array, Array]:
        """For each lane: what it finds, what it leaves, and whether it writes."""
        row, data = self._row, [self._machine.lanes.spread(data_of(each)) for each in operands]
        writes = np.full(len(initial), row.writes)
        if row.compares:
            new, expected = data
            found, left = turns.compare_exchange(initial, new, expected)
            return found, left, found == expected
        if row.combine is None:
            return initial, initial, writes
        operand = data[0] if data else np.ones_like(initial)
        found, left = turns.scan(row.combine, initial, -operand if row.negates else operand)
        return found, left, writes

    def _observe(self, window: Window, turns: Turns, index: Array, writes: Array) -> None:
        """Show the accesses to the search for races. A comparison that fails is only a read."""
        machine, size, position = self._machine, self._type.size, self._instruction.position
        races, lanes, scope = machine.races, machine.lanes, self._semantics[0].scope
        location = window.region, size, turns
        races.fences.before_atomic(lanes, location, self._row.reads, writes, self._semantics)
        site = position if machine.minds_order else 0
        for is_write, flags in ((True, writes), (False, ~writes)):
            if flags.any():
                access = Access(
                    is_write,
                    window.storage,
                    domain=scope,
                    atomic_scope=scope,
                    site=site,
                    reference=window.reference,
                )
                own = lanes if flags.all() else lanes.subset(flags)
                races.observe(Touch(window.region, index[flags], size, access, position, own))
        races.fences.after_atomic(self._semantics[0])

    def _rival_writers(self) -> list[Atomic]:
        """The rows of the writing atomics that may come before this one or after it, as a driver likes."""
        instructions, position = self._context.instructions, self._instruction.position
        rows = (_ATOMICS[instructions[other].op] for own, other in self._machine.contended if own == position)
        return [row for row in rows if row.writes]

    def _with_marks(
        self, turns: Turns, old: Value, operands: list[Value], found: Array, left: Array
    ) -> tuple[Value, Value]:
        undefined_found, undefined_left = self._undefined_bits(turns, old, operands)
        chosen_found, chosen_left = self._chosen(turns, old, operands, found, left)
        cause = first_cause([old, *operands])
        return (
            marked(found, undefined_found, cause, chosen_found),
            marked(left, undefined_left, cause, chosen_left),
        )

    def _undefined_bits(self, turns: Turns, old: Value, operands: list[Value]) -> tuple[Array, Array]:
        """In what each lane finds, and in what it leaves."""
        combine, spread = self._row.combine, self._machine.lanes.spread
        initial = spread(undefined_of(old))
        given = none = np.zeros_like(initial)
        for operand in operands:
            given = given | undefined_of(operand)
        if not (initial.any() or given.any()):
            return none, none
        if combine is _replace:
            return turns.scan(_replace, initial, given)
        if combine in _MASKING:
            data = spread(data_of(operands[0]))
            untouched = data if combine is np.bitwise_and else ~data
            kept_before, kept_after = turns.scan(np.bitwise_and, initial, untouched | given)
            added_before, added_after = turns.scan(np.bitwise_or, none, given)
            return kept_before | added_before, kept_after | added_after
        before, after = turns.scan(np.bitwise_or, initial, given)
        return before, all_bits(after != 0, after.dtype)

    def _chosen(
        self, turns: Turns, old: Value, operands: list[Value], found: Array, left: Array
    ) -> tuple[Array, Array]:
        """Whether what each lane finds, and what it leaves, is the driver's choice."""
        row, spread, rivals = self._row, self._machine.lanes.spread, self._rival_writers()
        is_open = spread(any_uncertain(operands))
        if any(not row.commutes or rival.combine is not row.combine for rival in rivals):
            is_open = np.ones_like(is_open)
        if row.combine is np.add and left.dtype.kind == "f" and self._machine.behaviour.bounds:
            is_open = is_open | ~(_is_small_whole(found) & _is_small_whole(left))
        combine = _replace if row.combine is _replace else np.logical_or
        before, after = turns.scan(combine, spread(is_uncertain(old)), is_open)
        return before | bool(rivals), after


def _is_small_whole(sums: Array) -> Array:
    """Floats like these add up without rounding, so in any order alike."""
    limit = 2.0 ** (np.finfo(sums.dtype).nmant - 1)
    result: Array = (sums == np.rint(sums)) & (np.abs(sums) < limit)
    return result


def _fence(context: Context, instruction: Instruction) -> Action:
    machine, semantics = context.machine, context.semantics(*instruction.operands)
    return lambda: machine.races.fences.fence(machine.lanes, semantics)


_ATOMICS = {
    "OpAtomicLoad": Atomic(writes=False),
    "OpAtomicStore": Atomic(_replace, reads=False, commutes=False),
    "OpAtomicExchange": Atomic(_replace, commutes=False),
    "OpAtomicCompareExchange": Atomic(commutes=False),
    "OpAtomicIIncrement": Atomic(np.add),
    "OpAtomicIDecrement": Atomic(np.add, negates=True),
    "OpAtomicIAdd": Atomic(np.add),
    "OpAtomicISub": Atomic(np.add, negates=True),
    "OpAtomicUMin": Atomic(np.minimum),
    "OpAtomicUMax": Atomic(np.maximum),
    "OpAtomicSMin": Atomic(_as_signed(np.minimum)),
    "OpAtomicSMax": Atomic(_as_signed(np.maximum)),
    "OpAtomicAnd": Atomic(np.bitwise_and),
    "OpAtomicOr": Atomic(np.bitwise_or),
    "OpAtomicXor": Atomic(np.bitwise_xor),
    "OpAtomicFAddEXT": Atomic(np.add),
    "OpAtomicFMinEXT": Atomic(np.fmin),
    "OpAtomicFMaxEXT": Atomic(np.fmax),
}
ROWS: dict[str, Row] = {**_ATOMICS, "OpMemoryBarrier": _fence}
