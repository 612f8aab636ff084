"""The module-scope variables of one kernel: regions of memory, images and samplers."""

from dataclasses import dataclass, field
from functools import partial

from spvasm.emit import Module
from spvasm.errors import Error
from spvasm.numbers import round_up
from spvasm.opencl import limits, tree
from spvasm.opencl.interface import Kernel, Parameter, Slot
from spvasm.opencl.lower.code import TypeIds, Value
from spvasm.opencl.lower.memory import Region
from spvasm.opencl.predefined import NEAREST, NORMALIZED
from spvasm.opencl.types import UINT, Image, Pointer


@dataclass
class Hints:
    """What a declaration depends on and only its later uses tell. Learning one means lowering again."""

    texels: dict[tuple[str, int], str] = field(default_factory=dict)  # kernel, parameter → float, int or uint
    wide: set[tree.Variable] = field(default_factory=set)
    changed: bool = False


class Shared:
    """What the kernels of a module have in common."""

    def __init__(self, version: tuple[int, int], hints: Hints) -> None:
        self.module = Module(version)
        self.types = TypeIds(self.module)
        self.hints = hints
        self.extra = 0  # instructions that inlining would add, and work that makes none
        self._specialized: dict[int, Value] = {}

    def size(self) -> int:
        return self.module.bound + self.extra

    def spend(self, amount: int = 0) -> None:
        self.extra += amount
        if self.module.bound + self.extra > limits.INSTRUCTIONS:
            raise Error(
                f"with its calls inlined, the program has more than {limits.INSTRUCTIONS:,} instructions"
            )

    def specialized(self, spec_id: int, default: int) -> Value:
        if spec_id not in self._specialized:
            self._specialized[spec_id] = Value(
                UINT, self.module.spec_constant(self.types[UINT], default, spec_id)
            )
        return self._specialized[spec_id]

    def words(self, data: bytes | bytearray) -> int:
        """A constant array."""
        module, uint = self.module, self.types[UINT]
        self.spend(len(data) // 16)
        array = module.array(uint, len(data) // 4)
        if data.count(0) == len(data):
            return module.null(array)
        values = memoryview(data).cast("I")
        ids = {value: module.constant_bits(uint, value) for value in dict.fromkeys(values)}
        return module.composite(array, [ids[value] for value in values])


@dataclass(eq=False)
class Handle:
    """An image or a sampler: a parameter, or a literal sampler's flags."""

    number: int
    parameter: Parameter | None
    flags: int = 0
    variables: dict[str, tuple[int, int]] = field(default_factory=dict)  # kind of texel → variable, type
    guessed: bool = False


Origin = Region | Handle


class Resources:
    def __init__(self, shared: Shared, kernel: Kernel, function: tree.Function) -> None:
        self.shared, self.module, self.kernel = shared, shared.module, kernel
        self.contents: dict[tree.Variable, bytearray] = {}  # of constant variables
        self.has_barriers = False
        self._regions: dict[tree.Variable, Region] = {}
        self._blocks: dict[Slot | None, Region] = {}
        self._literals: dict[int, Handle] = {}
        self._end = 16  # leaves room for null
        self._counts = {"global": 0, "constant": 0, "local": 0}
        self.arguments: dict[tree.Variable, Origin] = {
            variable: self._argument(number, variable, parameter)
            for number, (variable, parameter) in enumerate(
                zip(function.parameters, kernel.parameters, strict=True)
            )
            if parameter.kind != "value"
        }

    def _argument(self, number: int, variable: tree.Variable, parameter: Parameter) -> Origin:
        if not isinstance(parameter.type, Pointer):
            return Handle(number, parameter)
        space = parameter.type.to.space
        self._counts[space] += 1
        base = self._counts[space] * parameter.limit
        if space == "local":
            return Region(
                "Workgroup", base, partial(self._local, parameter), variable in self.shared.hints.wide
            )
        region = Region("StorageBuffer", base, partial(self._buffer, parameter.name, parameter.slot))
        region.variable()
        return region

    def _buffer(self, name: str, slot: Slot | None, wide: bool) -> int:
        assert slot is not None
        element, stride = (self.module.uint(64), 8) if wide else (self.shared.types[UINT], 4)
        return self.module.storage_buffer(element, stride, slot[1], descriptor_set=slot[0], name=name)

    def _local(self, parameter: Parameter, wide: bool) -> int:
        module, uint, unit = self.module, self.shared.types[UINT], 8 if wide else 4
        length = self.shared.specialized(parameter.spec_ids[0], 1).id
        if parameter.size != unit:
            for opcode, operand in (("OpIMul", parameter.size), ("OpIAdd", unit - 1), ("OpUDiv", unit)):
                length = module.spec_op(opcode, uint, length, module.constant(uint, operand))
        return module.variable(
            "Workgroup", module.array_sized_by(module.uint(8 * unit), length), name=parameter.name
        )

    def alarm(self) -> Region:
        slots = [each.slot[1] for each in self.kernel.parameters if each.slot]
        self.kernel.alarm = self.kernel.descriptor_set, max(slots, default=-1) + 1
        return Region("StorageBuffer", 0, partial(self._buffer, "alarm", self.kernel.alarm))

    def block(self, slot: Slot | None) -> Region:
        """Where arguments passed by value are read from."""
        if slot not in self._blocks:
            storage = {"storage": "StorageBuffer", "uniform": "Uniform", "push": "PushConstant"}[
                self.kernel.values_in
            ]
            declare = (
                partial(self._buffer, "values", slot)
                if storage == "StorageBuffer"
                else partial(self._sized, storage, slot)
            )
            self._blocks[slot] = Region(storage, 0, declare)
            variable = self._blocks[slot].variable()
            if storage == "StorageBuffer":
                self.module.decorate(variable, "NonWritable")
        return self._blocks[slot]

    def _sized(self, storage: str, slot: Slot | None, wide: bool) -> int:
        module, stride = self.module, 16 if storage == "Uniform" else 4
        size = max(
            each.offset + each.size
            for each in self.kernel.parameters
            if each.kind == "value" and each.slot == slot
        )
        array = module.array(module.vector(self.shared.types[UINT], stride // 4), -(-size // stride), stride)
        descriptor_set, binding = slot or (0, None)
        block = module.struct([array], [0], block=True)
        return module.variable(storage, block, name="values", binding=binding, descriptor_set=descriptor_set)

    def region(self, variable: tree.Variable) -> Region:
        """A variable's own memory. With no recursion, a private one can live at module scope."""
        region = self._regions.get(variable)
        if region is None:
            declared = variable.declared
            base = round_up(self._end, max(declared.type.align, declared.align, 8))
            self._end = base + declared.type.size
            if self._end > limits.ALL_VARIABLE_BYTES:
                raise Error(f"a kernel's variables may have {limits.ALL_VARIABLE_BYTES >> 20} MiB in all")
            storage = "Workgroup" if declared.space == "local" else "Private"
            declare = partial(self._variable, variable, storage)
            region = self._regions[variable] = Region(
                storage, base, declare, variable in self.shared.hints.wide
            )
        return region

    def _variable(self, variable: tree.Variable, storage: str, wide: bool) -> int:
        unit = 8 if wide else 4
        array = self.module.array(self.module.uint(8 * unit), -(-variable.declared.type.size // unit))
        initial = self.shared.words(self.contents[variable]) if variable.initial is not None else None
        return self.module.variable(storage, array, initial, name=variable.name)

    def literal_sampler(self, flags: int) -> Handle:
        return self._literals.setdefault(flags, Handle(-1, None, flags))

    def sampler(self, handle: Handle, for_integers: bool) -> tuple[int, Value]:
        """Its variable and its flags. A literal has one for each type of border colour."""
        parameter, key = handle.parameter, "int" if for_integers and not handle.parameter else "float"
        if key not in handle.variables:
            slot = parameter.slot if parameter and parameter.slot else self._literal_slot()
            if parameter is None:
                self.kernel.samplers[slot] = handle.flags, for_integers
            handle.variables[key] = self._descriptor(
                self.module.sampler(), parameter.name if parameter else "", slot
            )
        if parameter is None:
            return handle.variables[key][0], Value(UINT, 0, handle.flags)
        return handle.variables[key][0], self.shared.specialized(parameter.spec_ids[0], NORMALIZED | NEAREST)

    def _literal_slot(self) -> Slot:
        """In set 0: alone there if the program declares samplers, else after the arguments and the alarm."""
        first = len(self.kernel.parameters) + 1 if self.kernel.descriptor_set == 0 else 0
        return 0, first + len(self.kernel.samplers)

    def _descriptor(self, type: int, name: str, slot: Slot) -> tuple[int, int]:
        return self.module.variable(
            "UniformConstant", type, name=name, binding=slot[1], descriptor_set=slot[0]
        ), type

    def image(self, handle: Handle, texel: str | None) -> tuple[int, int]:
        """Its variable and type. A query passes no `texel`: only reads and writes tell what it holds."""
        hints, key, parameter = self.shared.hints, (self.kernel.name, handle.number), handle.parameter
        assert parameter is not None and parameter.slot is not None and isinstance(parameter.type, Image)
        if texel is None:
            handle.guessed |= not handle.variables and key not in hints.texels
            texel = next(iter(handle.variables), hints.texels.get(key, "float"))
        if texel not in handle.variables:
            if handle.guessed and handle.variables:
                hints.texels[key], hints.changed = texel, True
            image, module = parameter.type, self.module
            sampled = module.floating() if texel == "float" else module.integer(32, texel == "int")
            type = module.image(sampled, image.dim, storage=image.writable, arrayed=image.arrayed)
            handle.variables[texel] = self._descriptor(type, parameter.name, parameter.slot)
            if image.writable:
                module.decorate(handle.variables[texel][0], "NonReadable")
        return handle.variables[texel]

    def finish(self) -> None:
        """Declare what went unused, and decorate buffers now that their uses are known."""
        for variable, origin in (*self.arguments.items(), *self._regions.items()):
            if isinstance(origin, Handle):
                if isinstance(variable.declared.type, Image):
                    self.image(origin, None)
                else:
                    self.sampler(origin, False)
            elif origin.storage == "StorageBuffer":
                for each in origin.variables.values():
                    self.module.decorate(each, "Aliased")  # one buffer may be given for two arguments
                    if origin.shared or self.has_barriers:
                        self.module.decorate(each, "Coherent")
            elif origin.wants_wide and not origin.wide:
                self.shared.hints.wide.add(variable)
                self.shared.hints.changed = True
