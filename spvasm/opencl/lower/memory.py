"""Memory as arrays of 32-bit words, so that casts and unions work and no 8- or 16-bit feature is needed.

A pointer is a byte address in its address space, where each region has a range of its own. An access
branches over the regions that the pointer may be in, and nearly always there is one.
"""

from collections.abc import Callable, Collection
from typing import NamedTuple

from spvasm.errors import Error
from spvasm.opencl import limits
from spvasm.opencl.lower.code import Code, Lanes, Value, word
from spvasm.opencl.types import INTEGERS, UINT, ULONG, Number

_VOLATILE = 1  # of MemoryAccess
_SCOPES = {"StorageBuffer": 1, "Workgroup": 2}  # Device, Workgroup


class Region:
    """A buffer, a variable or a block of arguments. `declare(wide)` makes it, of 32- or 64-bit words."""

    def __init__(self, storage: str, base: int, declare: Callable[[bool], int], wide: bool = False) -> None:
        self.storage = storage
        self.base = base
        self.wide = wide  # local memory cannot have two views, so 64-bit atomics make it 64-bit throughout
        self.wants_wide = False
        self.shared = False  # invocations may see each other's stores
        self._declare = declare
        self.variables: dict[bool, int] = {}

    def variable(self, wide: bool = False) -> int:
        if wide not in self.variables:
            self.variables[wide] = self._declare(wide)
        return self.variables[wide]

    def element(self, code: Code, index: Value, wide: bool = False) -> int:
        if self.storage == "Private" and index.constant is None:
            # lavapipe 22 reads an index when the pointer is used, and by then `i++` may have changed it.
            # This makes it a value of its own, and changes no index that is in bounds.
            index = code.extended("UMin", UINT, index, word(limits.VARIABLE_BYTES))
        indices = [index]
        if self.storage == "Uniform":  # where arrays have a stride of 16
            indices = [code.binary(">>", index, word(2)), code.binary("&", index, word(3))]
        if self.storage not in ("Private", "Workgroup"):
            indices.insert(0, word(0))
        type = code.types[ULONG if wide else UINT]
        return code.function.access(
            self.storage, type, self.variable(wide), *[code.id(each) for each in indices]
        )

    def load(self, code: Code, index: Value, volatile: bool) -> Value:
        type = ULONG if self.wide else UINT
        pointer = self.element(code, code.binary(">>", index, word(1)) if self.wide else index, self.wide)
        value = Value(type, code.function.op("OpLoad", code.types[type], pointer, *[_VOLATILE] * volatile))
        return code.convert(code.binary(">>", value, _half(code, index)), UINT) if self.wide else value

    def store(self, code: Code, index: Value, value: Value, mask: Value | None, volatile: bool) -> None:
        """With a mask, only those bits change; `value` has no others."""
        if self.wide:
            shift, index = _half(code, index), code.binary(">>", index, word(1))
            value, mask = (
                code.binary("<<", code.convert(each, ULONG), shift) for each in (value, mask or word(-1))
            )
        pointer = self.element(code, index, self.wide)
        if mask is not None:
            keep = code.unary("~", mask)
            if self.storage != "Private":
                # Other invocations may own the word's other bytes. No bit is ever wrong in between.
                self.atomic(code, "OpAtomicAnd", pointer, value.type, [code.binary("|", keep, value)])
                self.atomic(code, "OpAtomicOr", pointer, value.type, [value])
                return
            old = Value(UINT, code.function.load(code.types[UINT], pointer))
            value = code.binary("|", code.binary("&", old, keep), value)
        code.function.do("OpStore", pointer, code.id(value), *[_VOLATILE] * volatile)

    def atomic(self, code: Code, opcode: str, pointer: int, type: Number, operands: Lanes) -> Value:
        self.shared = True
        relaxed = [word(0)] * (2 if opcode == "OpAtomicCompareExchange" else 1)
        return code.op(opcode, type, Value(UINT, pointer), word(_SCOPES[self.storage]), *relaxed, *operands)


def _half(code: Code, index: Value) -> Value:
    """The shift of a 32-bit word within a 64-bit one."""
    return code.convert(code.binary("<<", code.binary("&", index, word(1)), word(5)), ULONG)


class Address(NamedTuple):
    """A sum that is kept apart, so that `p[i]` needs no arithmetic: a constant, and values times scales."""

    constant: int
    terms: tuple[tuple[Value, int], ...] = ()

    def plus(self, value: Value, scale: int) -> "Address":
        if value.constant is not None:
            return Address(self.constant + int(value.constant) * scale, self.terms)
        return Address(self.constant, (*self.terms, (value, scale)))

    def value(self, code: Code, base: int = 0, unit: int = 1) -> Value:
        """How many whole units it lies past `base`."""
        if any(scale % unit for _, scale in self.terms):
            return code.binary(">>", self.value(code, base), word(unit.bit_length() - 1))
        total = word(0)
        for value, scale in self.terms:
            total = code.binary("+", total, code.binary("*", value, word(scale // unit)))
        offset = (self.constant - base + (1 << 31)) % (1 << 32) - (1 << 31)
        return code.binary("+", total, word(offset // unit))


class Access(NamedTuple):
    regions: Collection[Region]
    address: Address
    align: int
    volatile: bool = False

    def at(self, offset: int) -> "Access":
        align = min(self.align, offset & -offset) if offset else self.align
        return Access(self.regions, self.address.plus(word(offset), 1), align, self.volatile)

    def _unit(self, size: int) -> Number:
        return INTEGERS[False, 8 * min(self.align, size & -size, 4)]

    def read(self, code: Code, lane: Number, count: int) -> Lanes:
        unit = self._unit(lane.size * count)
        total = lane.size * count // unit.size

        def from_region(region: Region) -> Lanes:
            pieces = []
            for index, shift in self._places(code, region, unit, total):
                value = region.load(code, index, self.volatile)
                pieces.append(value if shift is None else code.convert(code.binary(">>", value, shift), unit))
            return pieces

        return code.regroup(self._each(code, from_region) or [Value(unit, 0, 0)] * total, lane)

    def write(self, code: Code, values: Lanes) -> None:
        unit = self._unit(values[0].type.size * len(values))
        pieces = code.regroup(values, unit)

        def to_region(region: Region) -> Lanes:
            for piece, (index, shift) in zip(
                pieces, self._places(code, region, unit, len(pieces)), strict=True
            ):
                mask = None
                if shift is not None:
                    piece, mask = (
                        code.binary("<<", each, shift)
                        for each in (code.convert(piece, UINT), word(unit.highest))
                    )
                region.store(code, index, piece, mask, self.volatile)
            return []

        self._each(code, to_region)

    def _places(
        self, code: Code, region: Region, unit: Number, count: int
    ) -> list[tuple[Value, Value | None]]:
        """For each piece its word, and unless it fills that, its first bit there."""
        region.shared |= self.volatile
        if unit is UINT:
            first = self.address.value(code, region.base, 4)
            return [(code.binary("+", first, word(index)), None) for index in range(count)]
        first = self.address.value(code, region.base)
        offsets = [code.binary("+", first, word(index * unit.size)) for index in range(count)]
        return [
            (code.binary(">>", each, word(2)), code.binary("<<", code.binary("&", each, word(3)), word(3)))
            for each in offsets
        ]

    def atomic(self, code: Code, opcode: str, type: Number, operands: Lanes) -> Value:
        wide = type.bits == 64
        if wide:
            code.module.capability("Int64Atomics")

        def in_region(region: Region) -> Lanes:
            if region.wide and not wide:
                raise Error("Vulkan cannot apply both 32- and 64-bit atomics to one local variable")
            region.wants_wide |= wide and region.storage == "Workgroup"
            pointer = region.element(code, self.address.value(code, region.base, type.size), wide)
            return [region.atomic(code, opcode, pointer, type, operands)]

        return (self._each(code, in_region) or [Value(type, 0, 0)])[0]

    def _each(self, code: Code, action: Callable[[Region], Lanes]) -> Lanes:
        """Act on the region that the address is in. There is none if the pointer can only be null."""
        if len(self.regions) <= 1:
            return next((action(region) for region in self.regions), [])
        regions = sorted(self.regions, key=lambda region: region.base)
        address, number = self.address.value(code), word(0)
        for index, region in enumerate(regions[1:], 1):
            number = code.select(code.binary(">=", address, word(region.base)), word(index), number)
        if number.constant is not None:
            return action(regions[int(number.constant)])
        arms = []
        with code.function.switch(number.id) as switch:
            for index, region in enumerate(regions):
                switch.case([index] if index else [], default=not index)
                arms.append((action(region), code.function.block))
                switch.break_()
        return code.merge(arms)
