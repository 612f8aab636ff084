"""Lets the validator see past layout decorations that nothing reads.

Vulkan came to forbid layout decorations on the types of Workgroup, Private and Function variables
(VUID-StandaloneSpirv-None-10684) after years in which compilers and its own conformance tests wrote
them. vkrunner tolerates them. But the validator stops at its first complaint, so it is given a copy of
the module without them, to apply the rules that come later. The copy is never run.

A type may be used both in a buffer, which needs its layout, and in such a variable. So the decorations
stay where they are, and the variables get undecorated twins of their types.
"""

from collections.abc import Iterator
from dataclasses import replace

from spvasm import grammar, ir
from spvasm.ir import Instruction

_AGGREGATES = ("OpTypeStruct", "OpTypeArray", "OpTypeRuntimeArray")
_ARRAY_STRIDE = grammar.enumerant("Decoration", "ArrayStride")
_EXPLICIT_WORKGROUP = grammar.enumerant("Capability", "WorkgroupMemoryExplicitLayoutKHR")
_BLOCKS = {grammar.enumerant("Decoration", name) for name in ("Block", "BufferBlock")}


def without_unread_layouts(binary: bytes) -> tuple[bytes, list[int]]:
    """The copy, and for each of its instructions the position of the one that it stands for."""
    module = ir.parse(binary)
    copier = _Copier(module)
    module.declarations = list(copier.declarations())
    for function in module.functions:
        for block in function.blocks:
            block.instructions = [new for old in block.instructions for new in copier.statement(old)]
    return ir.write(module), [each.position for each in module.instructions()]


class _Copier:
    def __init__(self, module: ir.ParsedModule) -> None:
        self._module, self._definitions = module, module.definitions()
        self._twins: dict[int, int] = {}  # by the id of an aggregate type
        self._retargeted: dict[int | None, int] = {}  # a pointer type → the twin that it now points to
        names = ["Function", "Private", "UniformConstant"]
        capabilities = {each.operands[0] for each in module.declarations if each.op == "OpCapability"}
        if _EXPLICIT_WORKGROUP not in capabilities:
            names.append("Workgroup")
        self._without_layout = {grammar.enumerant("StorageClass", name) for name in names}
        decorations = (each.operands for each in module.declarations if each.op == "OpDecorate")
        self._blocks = {operands[0] for operands in decorations if operands[1] in _BLOCKS}

    def declarations(self) -> Iterator[Instruction]:
        for each in self._module.declarations:
            if each.op == "OpDecorate" and each.operands[1] == _ARRAY_STRIDE:
                if not self._has_no_stride(self._definitions[each.operands[0]]):
                    yield each
            elif self._is_pointer_without_layout(each) and self._is_aggregate(each.operands[1]):
                storage, pointee = each.operands
                yield from self._new_twins(pointee)
                self._retargeted[each.result] = self._twins[pointee]
                yield replace(each, operands=(storage, self._twins[pointee]))
            else:
                yield from self.statement(each)

    def _is_pointer_without_layout(self, type_: Instruction) -> bool:
        return type_.op == "OpTypePointer" and type_.operands[0] in self._without_layout

    def _has_no_stride(self, type_: Instruction) -> bool:
        is_array_of_descriptors = type_.op.endswith("Array") and type_.operands[0] in self._blocks
        return is_array_of_descriptors or self._is_pointer_without_layout(type_)

    def _is_aggregate(self, id_: int) -> bool:
        return self._definitions[id_].op in _AGGREGATES

    def _new_twins(self, id_: int) -> Iterator[Instruction]:
        """Declare the twins that an aggregate and its parts still lack."""
        if id_ in self._twins or not self._is_aggregate(id_):
            return
        aggregate = self._definitions[id_]
        for part in aggregate.operands:
            yield from self._new_twins(part)
        self._twins[id_] = self._module.new_id()
        operands = tuple(self._twins.get(each, each) for each in aggregate.operands)
        yield replace(aggregate, result=self._twins[id_], operands=operands)

    def _twin_behind(self, pointer: int) -> int | None:
        return self._retargeted.get(self._definitions[pointer].type)

    def statement(self, old: Instruction) -> Iterator[Instruction]:
        """Where a value passes between a type and its twin, an OpUndef stands for it."""
        if old.op == "OpVariable" and old.type in self._retargeted:
            yield replace(old, operands=old.operands[:1])
        elif old.op == "OpLoad" and (twin := self._twin_behind(old.operands[0])):
            yield replace(old, type=twin, result=self._module.new_id())
            yield replace(old, op="OpUndef", operands=())
        elif old.op in ("OpStore", "OpCopyMemory") and self._moves_twin(old):
            yield from self._loads_in_place_of(old)
        else:
            yield old

    def _moves_twin(self, move: Instruction) -> bool:
        return any(self._twin_behind(operand) for operand in move.operands[:2])

    def _loads_in_place_of(self, move: Instruction) -> Iterator[Instruction]:
        """These keep the variables in use, which the rules on an entry point's interface look at."""
        for pointer in move.operands[: 2 if move.op == "OpCopyMemory" else 1]:
            if twin := self._twin_behind(pointer):
                yield Instruction("OpLoad", twin, self._module.new_id(), (pointer,), move.position)
            else:
                pointer_type = self._definitions[pointer].type
                yield Instruction(
                    "OpCopyObject", pointer_type, self._module.new_id(), (pointer,), move.position
                )
