"""Answers questions about the code of a linked stage, with its specialization applied."""

import struct
from collections.abc import Collection, Iterator
from functools import cached_property

from spvasm.binary import Words, read_string
from spvasm.interface import Scalar
from spvasm.ir import Instruction, ModuleScan
from spvasm.reflection.constants import Constants, Value
from spvasm.reflection.index import Index, name_of
from spvasm.reflection.types import Types
from spvasm.reflection.uses import Uses
from vkrunner.model.program import LinkedStage

_FLOAT_CODES = {16: "<e", 32: "<f", 64: "<d"}


class StageCode:
    def __init__(self, module: LinkedStage) -> None:
        self.module, self.entry = module, module.entry
        self.index = Index(ModuleScan(module.binary))
        given = {number: int.from_bytes(data, "little") for number, data in module.specialization}
        self.constants = Constants(self.index, given)
        self.types = Types(self.index, self.constants)
        self.uses = Uses(self.index, frozenset())

    @cached_property
    def _declaration(self) -> Instruction:
        wanted = self.entry.model, self.entry.name
        declared = self.index.all("OpEntryPoint")
        return next(
            each
            for each in declared
            if (name_of("ExecutionModel", each.operands[0]), each.string(2)) == wanted
        )

    @property
    def function(self) -> int:
        """The id of the entry point."""
        return self._declaration.operands[1]

    @property
    def interface(self) -> Words:
        """The variables that the entry point lists."""
        operands = self._declaration.operands
        return operands[read_string(operands, 2)[1] :]

    def instructions(self, ops: Collection[str]) -> list[Instruction]:
        """Those with one of these opcodes, in the functions that the entry point can reach."""
        functions = [self.index.functions[each] for each in self.uses.call_tree(self.function)]
        return [each for function in functions for each in function.with_ops(ops)]

    def contents(self, variable: Instruction) -> int:
        """The type of what a global variable holds."""
        return self.index.type_of(variable.result or 0).operands[1]

    def integer(self, id_: int) -> int | None:
        """The bits of a scalar constant. None for a value that is only known when the shader runs."""
        value = self.constants.value(id_)
        return value if isinstance(value, int) else None

    def numbers(self, id_: int) -> list[float]:
        """The known components of a constant, or of an array of constants. Integers are read as signed."""
        if id_ not in self.index.definitions:
            return []
        scalar = self.types.scalar(self.types.without_arrays(self.uses.type_of(id_))[0])
        return [_number(bits, scalar) for bits in _leaves(self.constants.value(id_))] if scalar else []


def _leaves(value: Value) -> Iterator[int]:
    if isinstance(value, tuple):
        for part in value:
            yield from _leaves(part)
    elif value is not None:
        yield value


def _number(bits: int, scalar: Scalar) -> float:
    data = bits.to_bytes(8, "little")[: scalar.bits // 8]
    if scalar.kind == "float" and scalar.bits in _FLOAT_CODES:
        return float(struct.unpack(_FLOAT_CODES[scalar.bits], data)[0])
    return int.from_bytes(data, "little", signed=True)
