"""Which variables each pointer can lead to, found before a module runs.

Pointers that can flow into one another form a *family*. This tells which resources a dispatch can write,
and which variables need no memory: one that is only ever read and written at constant indices lives in
cells, which is many times quicker.
"""

from collections.abc import Container, Iterable, Mapping

from spvasm import ir
from spvasm.ir import Instruction
from vkrunner.backends.reference.layouts import Type

VARIABLES = ("OpVariable", "OpUntypedVariableKHR")
_CHAINS = ("OpAccessChain", "OpInBoundsAccessChain")
_HANDLES = ("Pointer", "Image", "SampledImage", "Sampler")
# The instructions that neither need a pointer's address nor let it go further.
_DIRECT = ("OpLoad", "OpStore", "OpCopyMemory", "OpVariable", "OpFunctionParameter", "OpFunctionCall")
_WRITING = (
    "OpStore",
    "OpCopyMemory",
    "OpCopyMemorySized",
    "OpImageWrite",
    "OpCooperativeMatrixStoreKHR",
    "OpExtInst",
)
_MOST_CELLS = 64  # for one variable


class Families:
    def __init__(
        self,
        functions: Iterable[ir.Function],
        definitions: dict[int, Instruction],
        types: Mapping[int, Type],
        constants: Container[int],
    ) -> None:
        self._definitions, self._types, self._constants = definitions, types, constants
        self._parent = {
            id_: id_ for id_, each in definitions.items() if each.type and types[each.type].kind in _HANDLES
        }
        self._functions = {function.id: function for function in functions}
        self._addressed: set[int] = set()
        self._written: set[int] = set()
        for function in self._functions.values():
            for instruction in function.instructions():
                if instruction.op not in ir.DEBUG_LINES:
                    self._note(instruction, function)
        self._addressed.update(id_ for id_ in self._parent if not self._suits_cells(definitions[id_], types))
        self._addressed = set(map(self.family, self._addressed))
        self._written = set(map(self.family, self._written))

    @staticmethod
    def _suits_cells(definition: Instruction, types: Mapping[int, Type]) -> bool:
        kind = types[definition.type or 0]
        if kind.storage not in ("Function", "Private", "Input") or kind.is_untyped:
            return False
        return types[kind.operands[1]].scalar_count <= _MOST_CELLS

    def family(self, id_: int) -> int:
        while self._parent[id_] != id_:
            grandparent = self._parent[self._parent[id_]]
            self._parent[id_] = grandparent  # shortens the way for the next search
            id_ = grandparent
        return id_

    def _join(self, *ids: int | None) -> None:
        members = [self.family(id_) for id_ in ids if id_ in self._parent]
        for member in members:
            self._parent[member] = members[0]

    def _note(self, instruction: Instruction, function: ir.Function) -> None:
        op, operands = instruction.op, instruction.operands
        if instruction.result not in self._parent and self._parent.keys().isdisjoint(operands):
            return
        ids = [operands[place] for place in ir.id_places(instruction, self._definitions)]
        handles = [id_ for id_ in ids if id_ in self._parent]
        if op == "OpFunctionCall":
            parameters = [each.result for each in self._functions[operands[0]].parameters if each.result]
            for pair in zip((instruction.result, *parameters), operands, strict=True):
                self._join(*pair)
        elif op == "OpReturnValue":
            self._join(function.id, *handles)
        elif not op.startswith("OpCopyMemory"):
            self._join(instruction.result, *handles)
        has_constant_path = op in _CHAINS and all(index in self._constants for index in operands[1:])
        is_stored_pointer = op == "OpStore" and len(handles) > 1
        is_loaded_pointer = op in ("OpLoad", "OpFunctionCall") and instruction.result in self._parent
        if is_stored_pointer or is_loaded_pointer or not (op in _DIRECT or has_constant_path):
            self._addressed.update(id_ for id_ in (instruction.result, *handles) if id_ in self._parent)
        if op in _WRITING or (op.startswith("OpAtomic") and op != "OpAtomicLoad"):
            self._written.update(handles[:1])

    def is_reached_twice(self, call: Instruction, argument: int) -> bool:
        """Whether the function that is called can get at this pointer's memory by another name too."""
        function, *arguments = call.operands
        if argument not in self._parent or not self.is_written(argument):
            return False
        is_global = self._types[self._definitions[argument].type or 0].storage != "Function"
        return arguments.count(argument) > 1 or (is_global and argument in self._named_within(function))

    def _named_within(self, function: int) -> set[int]:
        """The ids that it uses, also in the functions that it calls."""
        named: set[int] = set()
        waiting = [function]
        while waiting:
            for instruction in self._functions[waiting.pop()].instructions():
                ids = {instruction.operands[place] for place in ir.id_places(instruction, self._definitions)}
                if instruction.op == "OpFunctionCall" and instruction.operands[0] not in named:
                    waiting.append(instruction.operands[0])
                named |= ids
        return named

    def lives_in_cells(self, id_: int) -> bool:
        return id_ in self._parent and self.family(id_) not in self._addressed

    def is_written(self, id_: int) -> bool:
        return self.family(id_) in self._written
