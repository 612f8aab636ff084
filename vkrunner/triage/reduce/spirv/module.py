"""A module that passes edit, and the tidying that keeps it valid afterwards."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

import spvasm
from spvasm import grammar, ir
from vkrunner.model.pipelines import Shader
from vkrunner.planning.environments import DEFAULT
from vkrunner.triage.reduce.chances import Chances, chances
from vkrunner.triage.reduce.spirv.text import assemble, disassemble

Change = TypeVar("Change")

# These say something about their first operand, and are no use of it.
ANNOTATIONS = frozenset(
    {"OpName", "OpMemberName", "OpDecorate", "OpMemberDecorate", "OpDecorateId", "OpDecorateString"}
    | {"OpMemberDecorateString", "OpTypeForwardPointer"}
)
_WORKGROUP_SIZE = grammar.enumerant("Decoration", "BuiltIn"), grammar.enumerant("BuiltIn", "WorkgroupSize")


def sets_workgroup_size(instruction: ir.Instruction) -> bool:
    return instruction.op == "OpDecorate" and instruction.operands[1:] == _WORKGROUP_SIZE


def has_effect(instruction: ir.Instruction) -> bool:
    """Whether it may matter even if nothing uses its result."""
    if instruction.op.startswith("OpAtomic") or instruction.op == "OpFunctionCall":
        return True
    return instruction.result is None


class EditedModule:
    def __init__(self, binary: bytes, names: Mapping[int, str]) -> None:
        self.binary, self.names = binary, names
        self.parsed = ir.parse(binary)
        self.parsed.big_endian = False
        self.definitions = self.parsed.definitions()

    def text(self) -> str:
        return disassemble(self.parsed, self.names)

    def blocks(self) -> list[ir.Block]:
        return [block for function in self.parsed.functions for block in function.blocks]

    def code(self) -> list[ir.Instruction]:
        """The instructions inside blocks, from the last to the first."""
        return [each for block in self.blocks() for each in block.instructions][::-1]

    def ids(self, instruction: ir.Instruction) -> list[int]:
        """The ids among its operands."""
        return [instruction.operands[place] for place in ir.id_places(instruction, self.definitions)]

    def type_op(self, type_id: int | None) -> str:
        return self.definitions[type_id].op if type_id else ""

    def declared(self, op: str, type_id: int | None, *operands: int) -> int:
        """The id of such a type or constant, which is added if there is none."""
        for each in self.parsed.declarations:
            if each.result and (each.op, each.type, each.operands) == (op, type_id, operands):
                return each.result
        id_ = self.parsed.new_id()
        self.definitions[id_] = ir.Instruction(op, type_id, id_, operands)
        self.parsed.declare(self.definitions[id_])
        return id_

    def number(self, type_id: int, value: int) -> int:
        """A constant of a Boolean or integer type. Of any other type, the null constant."""
        if self.type_op(type_id) == "OpTypeBool":
            return self.declared("OpConstantTrue" if value else "OpConstantFalse", type_id)
        if self.type_op(type_id) != "OpTypeInt":
            return self.declared("OpConstantNull", type_id)
        width, _ = self.definitions[type_id].operands
        high, low = divmod(value, 1 << 32)
        words = (low, high) if width == 64 else (value,)
        return self.declared("OpConstant", type_id, *words)

    def substitute(self, replacements: Mapping[int, int]) -> None:
        """Use other ids in place of these, whose definitions go."""

        def resolved(id_: int) -> int:
            for _ in replacements:  # A ring of replacements must not hold us for ever.
                if id_ not in replacements:
                    break
                id_ = replacements[id_]
            return id_

        for each in self.parsed.instructions():
            each.type = each.type and resolved(each.type)
            if each.op not in ANNOTATIONS and not replacements.keys().isdisjoint(each.operands):
                places = ir.id_places(each, self.definitions)
                words = enumerate(each.operands)
                each.operands = tuple(resolved(word) if at in places else word for at, word in words)
        self.remove(lambda each: each.result in replacements)

    def remove(self, is_unwanted: Callable[[ir.Instruction], bool]) -> None:
        parsed = self.parsed
        parsed.declarations = [each for each in parsed.declarations if not is_unwanted(each)]
        parsed.functions = [each for each in parsed.functions if not is_unwanted(each.header)]
        for block in self.blocks():
            block.instructions = [each for each in block.instructions if not is_unwanted(each)]

    def remove_at(self, positions: Iterable[int]) -> None:
        unwanted = set(positions)
        self.remove(lambda each: each.position in unwanted)

    def unused(self, spared: Container[int] = ()) -> set[int]:
        """The ids that nothing needs. Those that are spared count as needed."""
        needs: dict[int, list[int]] = defaultdict(list)  # by the id that has the need; 0 is the module
        for each in self.parsed.declarations:
            if each.op == "OpEntryPoint":
                needs[0].append(each.operands[1])
            elif sets_workgroup_size(each):
                needs[0].append(each.operands[0])
            else:
                owner = each.operands[0] if each.op in ANNOTATIONS else each.result or 0
                needs[owner] += each.type or 0, *self.ids(each)
        for function in self.parsed.functions:
            for each in function.instructions():
                if self._must_stay(each):
                    needs[function.id].append(each.result or 0)
                needs[each.result or function.id] += each.type or 0, *self.ids(each)
        defined = self.parsed.definitions()
        needed, waiting = set(), [0, *(id_ for id_ in defined if id_ in spared)]
        while waiting:
            if (id_ := waiting.pop()) not in needed:
                needed.add(id_)
                waiting += needs[id_]
        return defined.keys() - needed

    def _must_stay(self, instruction: ir.Instruction) -> bool:
        """Whether its function needs it, even if nothing uses its result."""
        if instruction.op != "OpExtInst":
            return has_effect(instruction) or instruction.op in ("OpLabel", "OpFunctionParameter")
        # Modf, Frexp and DebugPrintf write through a pointer or give no value.
        types = [instruction.type, *(self.definitions[id_].type for id_ in self.ids(instruction))]
        return any(self.type_op(each) in ("OpTypePointer", "OpTypeVoid") for each in types)

    def sweep(self, spared: Container[int] = ()) -> None:
        """Remove what nothing needs, and all that is said of ids that are gone."""
        unused = self.unused(spared)
        self.remove(lambda each: each.result in unused)
        defined = self.parsed.definitions()
        self.remove(lambda each: each.op in ANNOTATIONS and each.operands[0] not in defined)
        for entry in self.parsed.declarations:
            if entry.op == "OpEntryPoint":
                interface = self.ids(entry)[1:]
                kept = dict.fromkeys(id_ for id_ in interface if id_ in defined)
                entry.operands = (*entry.operands[: len(entry.operands) - len(interface)], *kept)

    def copy(self) -> "EditedModule":
        return EditedModule(self.binary, self.names)

    def offer(
        self, changes: Sequence[Change], edit: Callable[["EditedModule", Sequence[Change]], None]
    ) -> Chances[str]:
        """`edit` makes some of the changes in a copy.

        What was unused before stays, since a driver may die of it. The pass `unused` tries to remove that.
        """
        spared = self.unused() if changes else set()

        def apply(taken: Sequence[Change]) -> str:
            copy = self.copy()
            try:
                edit(copy, taken)
                copy.sweep(spared)
                return copy.text()
            except spvasm.Error:  # They left it too malformed to print.
                return self.text()

        return chances(changes, apply)


@lru_cache(1)
def module_of(shader: Shader) -> EditedModule:
    """Passes edit copies of it."""
    if isinstance(shader.source, bytes):
        return EditedModule(shader.source, {})
    target_env = shader.target_env or (None if spvasm.header_version(shader.source) else DEFAULT)
    return EditedModule(*assemble(shader.source, target_env))
