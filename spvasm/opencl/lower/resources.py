"""The module-scope variables of one kernel: regions of memory, images and samplers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import field
from functools import partial

from spvasm.errors import Error
from spvasm.numbers import round_up
from spvasm.opencl import limits, tree
from spvasm.opencl.interface import Kernel, Parameter, Slot
from spvasm.opencl.lower.code import Value, word
from spvasm.opencl.lower.regions import Region
from spvasm.opencl.lower.shared import Shared
from spvasm.opencl.lower.strays import StrayStores
from spvasm.opencl.predefined import NEAREST, NORMALIZED
from spvasm.opencl.types import LARGEST_ALIGNMENT, UINT, Array, Image, Pointer
from spvasm.records import record

# Variables lie this far apart, so that a pointer which has left one is not taken for a pointer into the next.
_VARIABLE_SPACING = 512 << 10
_VALUE_STORAGE = {"storage": "StorageBuffer", "uniform": "Uniform", "push": "PushConstant"}
# An element's size → the capability that a buffer of them needs, its extension, and the version that has it.
_SMALL_ELEMENTS = {
    1: ("StorageBuffer8BitAccess", "SPV_KHR_8bit_storage", (1, 5)),
    2: ("StorageBuffer16BitAccess", "SPV_KHR_16bit_storage", (1, 3)),
}


@record(eq=False)
class Handle:
    """An image or a sampler: a parameter, or a literal sampler's flags."""

    number: int
    parameter: Parameter | None
    flags: int = 0
    variables: dict[str, tuple[int, int]] = field(default_factory=dict)  # kind of texel → variable, type
    guessed: bool = False  # an image was declared before its kind of texel was known


Origin = Region | Handle


class Resources:
    def __init__(self, shared: Shared, kernel: Kernel, function: tree.Function) -> None:
        self.shared, self.module, self.kernel = shared, shared.module, kernel
        self.contents: dict[tree.Variable, bytearray] = {}  # of the variables in the constant address space
        self.strays = StrayStores() if shared.request.alarms else None
        self.has_writable_images = any(each.kind == "write_image" for each in kernel.parameters)
        # What the kernel's code has shown so far.
        self.orders_memory = False
        self.has_sub_groups = False
        self.sub_group_size = 0  # a variable, once get_sub_group_size is used
        self.copy_pending = 0  # in a literal module, a variable: an asynchronous copy is yet to be waited for
        self.last_copy_at = 0  # its token
        self._variables: dict[tree.Variable, Region] = {}
        self._blocks: dict[Slot | None, Region] = {}
        self._literals: dict[int, Handle] = {}
        self._variable_bytes = 0
        self._last_address = 0  # the end of the last variable
        # The arguments of each address space lie above all variables.
        self._room = min((each.limit for each in kernel.parameters if each.limit), default=1 << 31)
        self._pointer_counts = {"global": 0, "constant": 0, "local": 0}
        self.arguments: dict[tree.Variable, Origin] = {}
        for number, variable in enumerate(function.parameters):
            parameter = kernel.parameters[number]
            if isinstance(parameter.type, Pointer):
                self.arguments[variable] = self._argument(variable, parameter, parameter.type)
            elif parameter.kind != "value":
                self.arguments[variable] = Handle(number, parameter)

    def regions(self) -> Iterator[tuple[tree.Variable, Region]]:
        for variable, origin in (*self.arguments.items(), *self._variables.items()):
            if isinstance(origin, Region):
                yield variable, origin

    def _element_size(self, variable: tree.Variable) -> int:
        return self.shared.hints.element_sizes.get((self.kernel.name, variable), 4)

    def _argument(self, variable: tree.Variable, parameter: Parameter, type: Pointer) -> Region:
        name, specialized = parameter.name, self.shared.specialized
        if type.to.space == "local":
            declare = partial(self._local_argument, parameter)
            region = Region(name, "Workgroup", declare, self._element_size(variable))
            region.size = lambda code: code.binary(
                "*", specialized(parameter.spec_ids[0], 1), word(parameter.size)
            )
        else:
            region = Region(name, "StorageBuffer", partial(self._buffer, name, parameter.slot))
            region.size = lambda code: specialized(parameter.spec_ids[0], parameter.limit)
            region.is_buffer, region.read_only = True, type.to.const or type.to.space == "constant"
            region.variable()  # the interface has it even if the kernel never uses it
        self._pointer_counts[type.to.space] += 1
        region.base, region.reach = self._pointer_counts[type.to.space] * parameter.limit, parameter.limit
        return region

    def _buffer(self, name: str, slot: Slot | None, element_size: int) -> int:
        assert slot is not None
        if element_size in _SMALL_ELEMENTS:
            capability, extension, core_version = _SMALL_ELEMENTS[element_size]
            self.module.capability(capability)
            if self.module.version < core_version:
                self.module.extension(extension)
        element = self.module.uint(8 * element_size)
        return self.module.storage_buffer(element, element_size, slot[1], descriptor_set=slot[0], name=name)

    def _local_argument(self, parameter: Parameter, element_size: int) -> int:
        count = self.shared.specialized(parameter.spec_ids[0], 1).id
        return self._specialized_array(parameter.name, count, parameter.size, element_size)

    def _specialized_array(self, name: str, count: int, item_size: int, element_size: int) -> int:
        """Workgroup memory for a number of items that only specialization tells. `count` is an id."""
        module, uint, length = self.module, self.shared.types[UINT], count
        if item_size != element_size:
            size = module.spec_op("OpIMul", uint, count, module.constant(uint, item_size))
            rounded_up = module.spec_op("OpIAdd", uint, size, module.constant(uint, element_size - 1))
            length = module.spec_op("OpUDiv", uint, rounded_up, module.constant(uint, element_size))
        array = module.array_sized_by(module.uint(8 * element_size), length)
        return module.variable("Workgroup", array, name=name)

    def alarm(self, messages: Sequence[str]) -> Region:
        """The buffer after those of the arguments."""
        bindings = [each.slot[1] for each in self.kernel.parameters if each.slot]
        self.kernel.alarm = self.kernel.descriptor_set, max(bindings, default=-1) + 1
        self.kernel.alarm_messages = tuple(messages)
        return Region("alarm", "StorageBuffer", partial(self._buffer, "alarm", self.kernel.alarm))

    def block(self, slot: Slot | None) -> Region:
        """Where arguments passed by value are read from."""
        if slot not in self._blocks:
            storage = _VALUE_STORAGE[self.kernel.values_in]
            region = self._blocks[slot] = Region("values", storage, partial(self._values, storage, slot))
            region.read_only = True
            region.variable()
        return self._blocks[slot]

    def _values(self, storage: str, slot: Slot | None, element_size: int) -> int:
        module = self.module
        if storage == "StorageBuffer":
            variable = self._buffer("values", slot, element_size)
            module.decorate(variable, "NonWritable")
            return variable
        values = (each for each in self.kernel.parameters if each.kind == "value" and each.slot == slot)
        size = max(each.offset + each.size for each in values)
        stride = 16 if storage == "Uniform" else 4
        element = module.vector(self.shared.types[UINT], stride // 4)
        array = module.array(element, round_up(size, stride) // stride, stride)
        block = module.struct([array], [0], block=True)
        descriptor_set, binding = slot or (0, None)
        return module.variable(storage, block, name="values", binding=binding, descriptor_set=descriptor_set)

    def region(self, variable: tree.Variable) -> Region:
        """A variable's own memory. There is no recursion, so even a private one can live at module scope."""
        if variable not in self._variables:
            declared = variable.declared
            self._variable_bytes += round_up(declared.type.size, 8)
            if self._variable_bytes > limits.ALL_VARIABLE_BYTES:
                raise Error(f"a kernel's variables may have {limits.ALL_VARIABLE_BYTES >> 20} MiB in all")
            storage = "Workgroup" if declared.space == "local" else "Private"
            declare = partial(self._variable, variable, storage)
            region = Region(variable.name or "a literal", storage, declare, self._element_size(variable))
            gap = _VARIABLE_SPACING if self._last_address < self._room // 4 else 0  # while there is room
            align = max(declared.type.align, declared.align, LARGEST_ALIGNMENT)
            region.base = round_up(self._last_address + gap, align)
            region.reach = _VARIABLE_SPACING
            region.size = lambda code: word(declared.type.size)
            self._last_address = region.base + declared.type.size
            self._variables[variable] = region
        return self._variables[variable]

    def _variable(self, variable: tree.Variable, storage: str, element_size: int) -> int:
        type = variable.declared.type
        if variable.per_invocation:
            assert isinstance(type, Array)
            count = self._invocation_count()
            return self._specialized_array(variable.name, count, type.element.size, element_size)
        length = round_up(type.size, element_size) // element_size
        array = self.module.array(self.module.uint(8 * element_size), length)
        initial = None
        if variable.initial is not None:
            initial = self.shared.constant_array(self.contents[variable], element_size)
        return self.module.variable(storage, array, initial, name=variable.name)

    def _invocation_count(self) -> int:
        """The id of a constant: how many invocations a workgroup has."""
        module, uint = self.module, self.shared.types[UINT]
        if self.kernel.required_size:
            return module.constant(uint, math.prod(self.kernel.required_size))
        module.workgroup_size()
        x, y, z = module.workgroup_sides
        return module.spec_op("OpIMul", uint, module.spec_op("OpIMul", uint, x, y), z)

    def literal_sampler(self, flags: int) -> Handle:
        return self._literals.setdefault(flags, Handle(-1, None, flags))

    def sampler(self, handle: Handle, for_integers: bool) -> tuple[int, Value]:
        """Its variable and its flags. A literal sampler has a variable for each type of border colour."""
        parameter = handle.parameter
        key = "int" if for_integers and parameter is None else "float"
        if key not in handle.variables:
            slot = parameter.slot if parameter and parameter.slot else self._literal_slot()
            if parameter is None:
                self.kernel.samplers[slot] = handle.flags, for_integers
            name = parameter.name if parameter else ""
            handle.variables[key] = self._descriptor(self.module.sampler(), name, slot)
        if parameter is None:
            return handle.variables[key][0], Value(UINT, 0, handle.flags)
        return handle.variables[key][0], self.shared.specialized(parameter.spec_ids[0], NORMALIZED | NEAREST)

    def _literal_slot(self) -> Slot:
        """The next binding in set 0. If the arguments are in that set too, it follows them and the alarm."""
        first = len(self.kernel.parameters) + 1 if self.kernel.descriptor_set == 0 else 0
        return 0, first + len(self.kernel.samplers)

    def _descriptor(self, type: int, name: str, slot: Slot) -> tuple[int, int]:
        """Its variable and type."""
        variable = self.module.variable(
            "UniformConstant", type, name=name, binding=slot[1], descriptor_set=slot[0]
        )
        return variable, type

    def image(self, handle: Handle, texel: str | None) -> tuple[int, int]:
        """Its variable and type. A query gives no `texel`: only reads and writes show what it holds."""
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
            if not image.readable:
                module.decorate(handle.variables[texel][0], "NonReadable")
            elif image.writable:
                module.decorate(handle.variables[texel][0], "Coherent")
        return handle.variables[texel]

    def finish(self) -> None:
        """Declare the handles that went unused, and settle what depends on how each region was used."""
        for variable, origin in self.arguments.items():
            if isinstance(origin, Handle) and isinstance(variable.declared.type, Image):
                self.image(origin, None)
            elif isinstance(origin, Handle):
                self.sampler(origin, False)
        for variable, region in self.regions():
            if region.is_buffer:
                for each in region.variables.values():
                    self.module.decorate(each, "Aliased")  # one buffer may be given for two arguments
                    if region.coherent or self.orders_memory:
                        self.module.decorate(each, "Coherent")
                continue
            wanted = region.atomic_size or region.smallest_piece
            elements = variable.declared.type.size // wanted
            if region.storage == "Private" and elements > limits.CONSTANT_ELEMENTS:
                wanted = 4
            if wanted != region.element_size:
                self.shared.hints.element_sizes[self.kernel.name, variable] = wanted
                self.shared.hints.changed = True
