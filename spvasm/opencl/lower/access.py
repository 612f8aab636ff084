"""Reading and writing through a pointer.

An access branches over the regions that its pointer may be in. Nearly always there is only one.
"""

from collections.abc import Callable, Collection
from typing import NamedTuple

from spvasm.errors import Error
from spvasm.opencl.lower.addresses import Address
from spvasm.opencl.lower.code import Code, Lanes, Value, word
from spvasm.opencl.lower.regions import Atomic, Region
from spvasm.opencl.lower.strays import StrayStores, describe
from spvasm.opencl.types import INTEGERS, Number


class Access(NamedTuple):
    regions: Collection[Region]  # none if the pointer can only be null
    address: Address
    align: int
    volatile: bool = False
    strays: StrayStores | None = None  # if given, a store outside its object is noted there and not made

    @classmethod
    def of_whole(cls, region: Region, volatile: bool = False) -> "Access":
        return cls((region,), Address(word(region.base)), 4, volatile)

    def at(self, offset: int) -> "Access":
        if not offset:
            return self
        align = min(self.align, offset & -offset)
        return Access(self.regions, self.address.plus(word(offset), 1), align, self.volatile, self.strays)

    def read(self, code: Code, lane: Number, count: int) -> Lanes:
        def from_region(region: Region) -> Lanes:
            piece = self._piece(code, region, lane, count)
            indices = self._indices(code, region, piece.size, lane.size * count // piece.size)
            return code.regroup([region.load(code, index, piece, self.volatile) for index in indices], lane)

        return self._in_its_region(code, from_region) or [Value.zero(lane)] * count

    def write(self, code: Code, values: Lanes) -> None:
        def to_region(region: Region) -> Lanes:
            pieces = code.regroup(values, self._piece(code, region, values[0].type, len(values)))
            indices = self._indices(code, region, pieces[0].type.size, len(pieces))

            def store() -> Lanes:
                for index, piece in zip(indices, pieces, strict=True):
                    region.store(code, index, piece, self.volatile)
                return []

            return self._if_inside(code, region, indices, pieces[0].type.size, store, [])

        self._change(code, to_region)

    def atomic(self, code: Code, size: int, instruction: Atomic, fallback: Lanes) -> Lanes:
        """`fallback` stands in for the instruction's result where the access is not made."""
        if size == 8:
            code.module.capability("Int64Atomics")

        def in_region(region: Region) -> Lanes:
            if region.atomic_size not in (0, size) and not region.is_buffer:
                raise Error("Vulkan cannot apply both 32- and 64-bit atomics to one local variable")
            region.atomic_size, region.coherent = size, True
            indices = self._indices(code, region, size, 1)

            def update() -> Lanes:
                return instruction(region, region.pointer(code, indices[0], size))

            return self._if_inside(code, region, indices, size, update, fallback)

        return self._change(code, in_region) or fallback

    def _piece(self, code: Code, region: Region, lane: Number, count: int) -> Number:
        """The largest integer that this access can be made of."""
        total = lane.size * count
        size = min(self.align, total & -total, 4)
        if code.module.literal:  # one lane may be set while the next is not
            size = min(size, lane.size)
            region.smallest_piece = min(region.smallest_piece, size)
        region.coherent |= self.volatile
        return INTEGERS[False, 8 * min(size, region.element_size)]

    def _indices(self, code: Code, region: Region, size: int, count: int) -> Lanes:
        first = self.address.value(code, region.base, size)
        if code.module.literal:  # the reference cannot tell these from the index alone
            strayed = self.address.has_strayed(code, self.regions, size)
            target = describe(self.regions, self.address.in_inner_array())
            code.forbid(strayed, f"it reaches outside {target}")
            misaligned = self.address.is_misaligned(code, self.align)
            code.forbid(misaligned, f"its address in '{region.name[:80]}' is not a multiple of {self.align}")
        return [code.plus(first, number) for number in range(count)]

    def _if_inside(
        self,
        code: Code,
        region: Region,
        indices: Lanes,
        size: int,
        change: Callable[[], Lanes],
        fallback: Lanes,
    ) -> Lanes:
        """Make a change to the pieces at `indices`, unless stores are checked and one of them is outside."""
        strays = self.strays
        if strays is None:
            return change()
        outside = self.address.has_strayed(code, self.regions, size)
        length = code.whole_units(region.size(code), size)
        for index in dict.fromkeys([indices[0], indices[-1]]):
            outside = code.either(outside, code.binary(">=", index, length))

        def note() -> Lanes:
            strays.note(code, self.regions, self.address.in_inner_array())
            return fallback

        return code.branch(outside, note, change)

    def _change(self, code: Code, action: Callable[[Region], Lanes]) -> Lanes:
        if self.strays and not self.regions:
            self.strays.note(code, (), False)
        return self._in_its_region(code, action)

    def _in_its_region(self, code: Code, action: Callable[[Region], Lanes]) -> Lanes:
        if len(self.regions) <= 1:
            return action(*self.regions) if self.regions else []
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
