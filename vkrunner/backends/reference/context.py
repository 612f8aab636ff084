"""What an instruction's row is given to compile it: the module's declarations, and the machine."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import field
from functools import cached_property
from typing import Any, NamedTuple

from spvasm import grammar, ir
from spvasm.ir import Instruction
from spvasm.records import record
from vkrunner.backends.reference.lanes import Cell
from vkrunner.backends.reference.layouts import BYTE, Type
from vkrunner.backends.reference.machine import Machine
from vkrunner.backends.reference.memory import Site
from vkrunner.backends.reference.memory_model import DEVICE, INVOCATION, SUBGROUP, WORKGROUP, Semantics
from vkrunner.backends.reference.pointers import Families
from vkrunner.backends.reference.values import Value, data_of
from vkrunner.errors import NotSupported
from vkrunner.model.program import LinkedStage

Action = Callable[[], None]
Row = Callable[["Context", Instruction], Action | None]  # None: there is nothing to do at run time

_SCOPES = {2: WORKGROUP, 3: SUBGROUP, 4: INVOCATION}  # the others reach the whole device
_MOST_IDS = 1 << 22  # SPIR-V's own limit


def enumerant_name(kind: str, value: int) -> str:
    return grammar.table(kind).by_value[value].name


class CellPath(NamedTuple):
    """A pointer into a variable that lives in cells."""

    root: int  # the variable, or a parameter that stands for one
    indices: tuple[int, ...] = ()


@record
class Effects:
    """What a segment can change, for when it is the driver's choice whether the segment runs."""

    cells: list[Cell] = field(default_factory=list)
    families: set[int] = field(default_factory=set)  # of the pointers that it writes through
    unknown: bool = False


class Context:
    families: Families

    def __init__(self, stage: LinkedStage, machine: Machine, subgroup_size: int) -> None:
        self.stage, self.machine, self.subgroup_size = stage, machine, subgroup_size
        self.module = ir.parse(stage.binary)
        self.instructions = list(self.module.instructions())  # by their positions
        self.definitions = self.module.definitions()
        if max(self.definitions) >= _MOST_IDS:
            raise NotSupported(f"the reference lacks ids of {_MOST_IDS} and above")
        self.types: dict[int, Type] = {}
        # By id: each constant, and what the running lanes have for the ids of the running segment.
        self.values: list[Value] = [None] * (max(self.definitions) + 1)
        self.constants: set[int] = set()
        self.decorations: dict[tuple[int, int], dict[str, tuple[int, ...]]] = defaultdict(dict)
        self.modes: dict[str, list[tuple[int, ...]]] = defaultdict(list)  # of the entry point
        self.has_vulkan_memory_model = self.has_workgroup_block = False
        self.pointees: dict[int, Type] = {}  # of variables and access chains, with the layouts of matrices
        self.paths: dict[int, CellPath] = {}
        self.variables: dict[int, Any] = {}  # the cells of each variable, in the shape of its value
        self.cells: list[Cell] = []
        self.names: dict[int, str] = {}
        self.descriptor_counts: dict[int, int] = {}  # by variable
        self.effects = Effects()  # of the segment that is being compiled

    def type_of(self, id_: int | None) -> Type:
        return self.types[self.definitions[id_ or 0].type or 0]

    def result_type(self, instruction: Instruction) -> Type:
        return self.types[instruction.type or 0]

    def pointee(self, pointer: int, named: Type | None = None) -> Type:
        """`named` is the type that an instruction gives to what an untyped pointer points to."""
        kind, known = self.type_of(pointer), self.pointees.get(pointer)
        if not kind.is_untyped:
            return known or self.types[kind.operands[1]]
        if known and named and (known.kind, known.operands) == (named.kind, named.operands):
            return known
        return named or known or BYTE

    def constant(self, id_: int) -> int:
        if id_ not in self.constants:
            raise NotSupported(f"the reference needs id {id_} to be a constant")
        return int(data_of(self.values[id_]))

    def scope(self, id_: int) -> int:
        return _SCOPES.get(self.constant(id_), DEVICE)

    def semantics(self, scope_id: int, mask_id: int) -> Semantics:
        return Semantics.of(self.scope(scope_id), self.constant(mask_id))

    def is_decorated(self, id_: int | None, name: str, member: int = -1) -> bool:
        return self.decoration(id_, name, member) is not None

    def decoration(self, id_: int | None, name: str, member: int = -1) -> tuple[int, ...] | None:
        found = self.decorations.get((id_ or 0, member))
        return found.get(name) if found else None

    def new_cell(self) -> Cell:
        self.cells.append(Cell())
        return self.cells[-1]

    def site(self, instruction: Instruction, non_private: bool, scope_id: int | None) -> Site:
        """A plain access, which makes itself available or visible in that scope, if it has one."""
        if not self.has_vulkan_memory_model:
            return Site(instruction)
        return Site(instruction, not non_private, self.scope(scope_id) if scope_id else INVOCATION)

    def note_write(self, pointer: int) -> None:
        self.effects.families.add(self.families.family(pointer))
        self.effects.unknown |= self.type_of(pointer).storage == "PhysicalStorageBuffer"

    def name(self, id_: int, otherwise: str) -> str:
        return f"'{self.names[id_]}'" if self.names.get(id_) else otherwise

    def unsupported(self, instruction: Instruction, what: str) -> NotSupported:
        return NotSupported(f"the reference lacks {what}", self.machine.faults.locate(instruction))

    @cached_property
    def opcode_counts(self) -> Counter[str]:
        return Counter(each.op for each in self.instructions)

    @property
    def has_square_quads(self) -> bool:
        return any(mode.startswith("DerivativeGroupQuads") for mode in self.modes)

    def compute(
        self, instruction: Instruction, function: Callable[..., Value], operands: Sequence[int] | None = None
    ) -> Action:
        """Makes the result `function` of these ids, by default all the operands."""
        values, result = self.values, instruction.result or 0
        ids = instruction.operands if operands is None else operands
        if len(ids) == 2:
            first, second = ids

            def binary() -> None:
                values[result] = function(values[first], values[second])

            return binary

        def general() -> None:
            values[result] = function(*[values[id_] for id_ in ids])

        return general

    def compute_each(
        self, instruction: Instruction, function: Callable[..., Value], operands: Sequence[int] | None = None
    ) -> Action:
        """The same, with `function` applied to each component."""
        is_scalar = self.result_type(instruction).is_scalar
        return self.compute(instruction, function if is_scalar else componentwise(function), operands)


def componentwise(function: Callable[..., Value]) -> Callable[..., Value]:
    """A scalar operand goes with every component of the others."""

    def apply(*operands: Value) -> Value:
        length = next((len(operand) for operand in operands if type(operand) is tuple), None)
        if length is None:
            return function(*operands)
        columns = [operand if type(operand) is tuple else (operand,) * length for operand in operands]
        return tuple(map(apply, *columns))

    return apply


def pure(function: Callable[..., Value]) -> Row:
    """The row of an instruction whose result is a function of its operands."""
    return lambda context, instruction: context.compute(instruction, function)
