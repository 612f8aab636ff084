"""Atomic instructions and fences. Lanes that meet at one location take their turns in order."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from spvasm.ir import Instruction
from spvasm.records import record
from vkrunner.backends.reference import memory
from vkrunner.backends.reference.context import Action, Context, Row
from vkrunner.backends.reference.machine import Machine, Window
from vkrunner.backends.reference.memory import Site
from vkrunner.backends.reference.races import CLASSES, Access
from vkrunner.backends.reference.regions import Region
from vkrunner.backends.reference.values import (
    Data,
    Marked,
    Value,
    all_bits,
    any_uncertain,
    bits,
    data_of,
    first_cause,
    marked,
    picked,
    signed,
    undefined_of,
    with_marks,
)
from vkrunner.data.values import Array

_ACQUIRES, _RELEASES = (
    0x2 | 0x8 | 0x10,
    0x4 | 0x8 | 0x10,
)  # each with AcquireRelease and SequentiallyConsistent


class Semantics(NamedTuple):
    classes: list[int]
    releases: bool
    acquires: bool

    @classmethod
    def of(cls, mask: int) -> "Semantics":
        classes = [storage for storage in CLASSES if mask & storage]
        return cls(classes, bool(classes and mask & _RELEASES), bool(classes and mask & _ACQUIRES))


class Turns:
    """The running lanes, sorted by location and then by when their turn comes."""

    def __init__(self, index: Array, backwards: bool) -> None:
        self.order = np.argsort(index, kind="stable")
        if backwards:
            self.order = self.order[::-1]
        self.index = index[self.order]
        self.is_first = np.concatenate(([True], self.index[1:] != self.index[:-1]))
        self.is_last = np.append(self.is_first[1:], True)
        self.location = np.cumsum(self.is_first) - 1  # which of the distinct locations
        self.rank = np.arange(len(index)) - np.flatnonzero(self.is_first)[self.location]

    def scan(
        self, combine: Callable[[Array, Array], Array], initial: Array, operands: Array
    ) -> tuple[Array, Array]:
        """What each lane finds at its location, and what it leaves there."""
        after, distance = np.where(self.is_first, combine(initial, operands), operands), 1
        while len(later := np.flatnonzero(self.rank >= distance)):
            after[later] = combine(after[later - distance], after[later])
            distance *= 2
        return np.where(self.is_first, initial, np.roll(after, 1)), after

    def compare_exchange(self, initial: Array, new: Array, expected: Array) -> tuple[Array, Array]:
        before, current = initial.copy(), initial[self.is_first]
        waiting = np.arange(len(initial))
        while len(waiting):
            # At each location, all lanes up to the first one that changes it find the current value.
            location = self.location[waiting]
            before[waiting] = current[location]
            wins = waiting[(before[waiting] == expected[waiting]) & (before[waiting] != new[waiting])]
            winner = np.full(len(current), len(initial))
            np.minimum.at(winner, self.location[wins], wins)
            won = winner < len(initial)
            current[won] = new[winner[won]]
            waiting = waiting[waiting > winner[location]]
        return before, np.where(before == expected, new, before)

    def unsorted(self, value: Value) -> Value:
        places = np.empty_like(self.order)
        places[self.order] = np.arange(len(places))
        return picked(value, places)


def _as_signed(function: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Array]:
    return lambda a, b: bits(function(signed(a), signed(b)))


def _second(first: Array, second: Array) -> Array:
    return second


@record(frozen=True)
class Atomic:
    combine: Callable[[Array, Array], Array] | None = None  # associative. None: a load or a comparison
    operand: Callable[..., Data] = lambda value: value  # what is combined, from the instruction's value
    reads: bool = True
    writes: bool = True
    commutes: bool = True  # whether what several of its kind leave is the same in any order

    def __call__(self, context: Context, instruction: Instruction) -> Action:
        pointer, scope_id, semantics_id, *rest = instruction.operands
        operands = rest[1:] if self.combine is None else rest
        scope, semantics = context.scope(scope_id), Semantics.of(context.constant(semantics_id))
        machine, site, kind = context.machine, context.site(instruction), context.pointee(pointer)
        if not kind.is_scalar:
            raise context.unsupported(instruction, "atomics on vectors")
        context.atomics[site.instruction.position] = self
        if self.writes:
            context.note_write(pointer)

        def perform(window: Window, offsets: Data, *values: Value) -> Value:
            index = machine.lanes.spread(memory.scalar_index(offsets, kind.dtype))
            turns = Turns(index, machine.behaviour.backwards)
            if memory.may_race(machine, window.region):
                self._observe(machine, site, window, turns, index, kind.size, scope, semantics)
            if window.region.owner == "dispatch":
                for value in values:
                    machine.decisive(
                        instruction, value, f"it writes an undefined value to {window.region.name}:"
                    )
            found = self._apply(
                context, site, window.region, turns, window.region.load(turns.index, kind.dtype), values
            )
            return turns.unsorted(found) if self.reads else None

        def access(*values: Value) -> Value:
            machine.trace.uses_atomics = True
            machine.atomic_reads += self.reads
            verb = "reads" if not self.writes else "changes memory" if self.reads else "writes"
            return memory.through(machine, site, values[0], kind, verb, perform, *values[1:])

        return context.compute(instruction, access, [pointer, *operands])

    def _observe(
        self,
        machine: Machine,
        site: Site,
        window: Window,
        turns: Turns,
        index: Array,
        size: int,
        scope: int,
        semantics: Semantics,
    ) -> None:
        races, lanes = machine.races, machine.lanes
        # The release is ordered after all that came before it, this access included.
        access = Access(
            self.writes,
            window.storage,
            atomic_scope=scope,
            site=site.instruction.position * machine.behaviour.bounds,
        )
        epoch = races.epoch + 1 if semantics.releases else None
        if races.orderings:
            agents = races.agents(lanes)
            for place in turns.order.tolist():
                location = window.region, int(index[place]) * size
                for storage, ordering in races.orderings.items():
                    named = storage in semantics.classes
                    if self.reads:
                        ordering.atomic_read(agents[place], location, scope, named and semantics.acquires)
                    if self.writes:
                        ordering.atomic_write(
                            agents[place], location, scope, epoch if named else None, self.reads
                        )
        races.observe(window.region, index, size, access, site.instruction.position, lanes, None)
        if epoch:
            races.next_epoch()

    def _apply(
        self,
        context: Context,
        site: Site,
        region: Region,
        turns: Turns,
        old: Value,
        values: tuple[Value, ...],
    ) -> Value:
        """Change the memory, and give what each lane found there, in the order of their turns."""
        machine, initial = context.machine, data_of(old)
        values = tuple(picked(value, turns.order) for value in values)
        data = [machine.lanes.spread(data_of(value)) for value in values]
        rivals = [
            context.atomics[other] for own, other in machine.contended if own == site.instruction.position
        ]
        is_contended = np.bool_(any(rival.writes for rival in rivals))
        if not self.writes:
            return with_marks(old, chosen=is_contended)
        if self.combine:
            operand = (
                self.operand(*data) if data else np.full_like(initial, self.operand(initial.dtype.type(1)))
            )
            before, after = turns.scan(self.combine, initial, operand)
        else:
            before, after = turns.compare_exchange(initial, *data)
        machine.atomic_changes += bool((bits(before) != bits(after)).any())
        found, left = before, after
        if (
            rivals
            or type(old) is Marked
            or Marked in map(type, values)
            or (machine.behaviour.bounds and initial.dtype.kind == "f")
        ):
            found, left = self._marked(machine, turns, old, values, before, after, rivals)
        region.store(turns.index[turns.is_last], picked(left, np.flatnonzero(turns.is_last)))
        return found

    def _marked(
        self,
        machine: Machine,
        turns: Turns,
        old: Value,
        values: tuple[Value, ...],
        before: Array,
        after: Array,
        rivals: list["Atomic"],
    ) -> tuple[Value, Value]:
        spread, cause = machine.lanes.spread, first_cause([old, *values])
        unset = spread(undefined_of(old))
        given = np.zeros_like(unset)
        for value in values:
            given = given | undefined_of(value)
        if self.combine in (np.bitwise_and, np.bitwise_or):
            # These set some bits whatever was there, which is how bytes are stored into words.
            operand = spread(data_of(values[0]))
            kept = (operand if self.combine is np.bitwise_and else ~operand) | given
            masks = turns.scan(np.bitwise_and, unset, kept)
            added = turns.scan(np.bitwise_or, np.zeros_like(unset), given)
            unset_before, unset_after = masks[0] | added[0], masks[1] | added[1]
        elif self.combine is _second:
            unset_before, unset_after = turns.scan(_second, unset, given)
        else:
            unset_before, unset_after = turns.scan(np.bitwise_or, unset, given)
            unset_after = all_bits(unset_after != 0, after.dtype)
        writers = [rival for rival in rivals if rival.writes]
        in_any_order = self.commutes and all(rival.combine is self.combine for rival in writers)
        is_open = spread(any_uncertain(values)) | bool(writers and not in_any_order)
        if self.combine is np.add and after.dtype.kind == "f" and machine.behaviour.bounds:
            is_open = is_open | ~_is_small_whole(after) | ~_is_small_whole(before)
        chosen = turns.scan(
            _second if self.combine is _second else np.logical_or, spread(any_uncertain([old])), is_open
        )
        found = marked(before, unset_before, cause, chosen[0] | bool(writers))
        return found, marked(after, unset_after, cause, chosen[1])


def _is_small_whole(sums: Array) -> Array:
    """Floats like these add up without rounding, so in any order alike."""
    limit = 2.0 ** (np.finfo(sums.dtype).nmant - 1)
    result: Array = (sums == np.rint(sums)) & (np.abs(sums) < limit)
    return result


def fence(context: Context, scope_id: int, semantics_id: int) -> Action | None:
    machine, scope, semantics = (
        context.machine,
        context.scope(scope_id),
        Semantics.of(context.constant(semantics_id)),
    )
    if not (semantics.releases or semantics.acquires):
        return None
    return lambda: machine.races.fence(machine.lanes, scope, *semantics)


ROWS: dict[str, Row] = {
    "OpAtomicLoad": Atomic(writes=False),
    "OpAtomicStore": Atomic(_second, reads=False, commutes=False),
    "OpAtomicExchange": Atomic(_second, commutes=False),
    "OpAtomicCompareExchange": Atomic(commutes=False),
    "OpAtomicIIncrement": Atomic(np.add),
    "OpAtomicIDecrement": Atomic(np.add, np.negative),
    "OpAtomicIAdd": Atomic(np.add),
    "OpAtomicISub": Atomic(np.add, np.negative),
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
    "OpMemoryBarrier": lambda context, instruction: fence(context, *instruction.operands),
}
