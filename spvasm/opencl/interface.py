"""What the host must give a kernel. Sets, bindings and specialization ids follow clspv's."""

from collections.abc import Callable, Iterator
from dataclasses import field
from itertools import count
from typing import Literal

from spvasm.errors import Error
from spvasm.numbers import round_up
from spvasm.opencl import tree
from spvasm.opencl.options import Options
from spvasm.opencl.types import BOOL, SAMPLER, Array, Image, Number, Pointer, Record, Type
from spvasm.records import record

Slot = tuple[int, int]  # descriptor set, binding
# What the alarm buffer must hold at first. The kernel reports in the first word. The second is there to be
# read: see `lower/entry.py`.
ALARM = bytes(4) + (1).to_bytes(4, "little")
ParameterKind = Literal["buffer", "local", "value", "read_image", "write_image", "sampler"]


@record
class Parameter:
    name: str
    kind: ParameterKind
    type: Type
    slot: Slot | None = None  # None for local memory and push constants
    offset: int = 0  # of a value
    size: int = 0  # of a value, or of one element of local memory
    limit: int = 0  # the bytes that a pointer can span
    # The specialization constants that describe the argument. For local memory, its element count. For a
    # sampler, its CLK_ flags. For an image, its channel order and data type. For a buffer of a kernel that is
    # compiled with alarms, its size in bytes.
    spec_ids: tuple[int, ...] = ()

    def scalars(self) -> list[tuple[int, Number]]:
        """The numbers that make up a value, with their offsets within it."""
        return list(_scalars(self.type, 0))


@record
class Kernel:
    name: str
    parameters: list[Parameter]
    required_size: tuple[int, int, int] | None
    values_in: str
    descriptor_set: int
    size_is_specialized: bool = False  # true for all kernels of a module, if any has no required size
    work_dim_id: int = 0  # the global offset has the three ids that follow
    # The samplers that the program declares: their CLK_ flags, and whether they read images of integers.
    samplers: dict[Slot, tuple[int, bool]] = field(default_factory=dict)
    alarm: Slot | None = None  # a buffer that starts as ALARM
    alarm_messages: tuple[str, ...] = ()  # what went wrong if its first word ends as 1, 2, and so on

    def __str__(self) -> str:
        size = f" {self.required_size}" if self.required_size else ""
        source = " from specialization ids 0, 1, 2" if self.size_is_specialized else ""
        lines = [f"kernel {self.name}: workgroup size{size}{source}"]
        for number, parameter in enumerate(self.parameters):
            lines.append(f"  {number}: {parameter.type} {parameter.name}: {self._place(parameter)}")
        for (descriptor_set, binding), (flags, _) in self.samplers.items():
            lines.append(f"  literal sampler {flags:#x}: set {descriptor_set} binding {binding}")
        first = self.work_dim_id
        lines.append(
            f"  work dimensions: specialization id {first}; global offset: ids {first + 1} to {first + 3}"
        )
        return "\n".join(lines)

    def _place(self, parameter: Parameter) -> str:
        if parameter.kind == "local":
            return f"element count in specialization id {parameter.spec_ids[0]}"
        descriptor = _DESCRIPTORS.get(parameter.kind, f"{self.values_in} buffer")
        place = "push constants"
        if parameter.slot:
            place = f"{descriptor}, set {parameter.slot[0]} binding {parameter.slot[1]}"
        if parameter.kind == "value":
            return f"{place}, {parameter.size} bytes at offset {parameter.offset}"
        return place + "".join(f", specialization id {spec_id}" for spec_id in parameter.spec_ids)


_DESCRIPTORS = {
    "buffer": "storage buffer",
    "read_image": "sampled image",
    "write_image": "storage image",
    "sampler": "sampler",
}


def _scalars(type: Type, offset: int) -> Iterator[tuple[int, Number]]:
    if isinstance(type, Number):
        yield from ((offset + lane * type.element.size, type.element) for lane in range(type.count))
    elif isinstance(type, Array):
        for index in range(type.length or 0):
            yield from _scalars(type.element, offset + index * type.element.size)
    elif isinstance(type, Record):
        for member in type.fields[: 1 if type.union else None]:
            yield from _scalars(member.declared.type, offset + member.offset)


def _parameter(variable: tree.Variable, error: Callable[[str, int], Error]) -> Parameter:
    name, type = variable.name, variable.declared.type
    if isinstance(type, Image):
        return Parameter(name, "write_image" if type.writable else "read_image", type)
    if type is SAMPLER:
        return Parameter(name, "sampler", type)
    if isinstance(type, Pointer):
        if type.to.space == "private" or isinstance(type.to.type, Pointer):
            raise error("a kernel's pointer must be to global, constant or local data", variable.at)
        kind: ParameterKind = "local" if type.to.space == "local" else "buffer"
        return Parameter(name, kind, type, size=type.to.type.size or 1)
    if type is BOOL:
        raise error("a kernel cannot take a bool", variable.at)
    return Parameter(name, "value", type, size=type.size)


def _lay_out(
    function: tree.Function, descriptor_set: int, options: Options, error: Callable[[str, int], Error]
) -> Kernel:
    parameters = [_parameter(variable, error) for variable in function.parameters]
    bindings = count()
    for parameter in parameters:
        if parameter.kind != "local" and (parameter.kind != "value" or not options.cluster_values):
            parameter.slot = descriptor_set, next(bindings)
    cluster, end = (descriptor_set, next(bindings)), 0
    for parameter in parameters:
        if parameter.kind == "value" and options.cluster_values:
            parameter.slot = None if options.values_in == "push" else cluster
            parameter.offset = round_up(end, parameter.type.align)
            end = parameter.offset + parameter.size
    for space in ("global", "constant", "local"):
        pointers = [
            each for each in parameters if isinstance(each.type, Pointer) and each.type.to.space == space
        ]
        for parameter in pointers:  # they share 32 bits equally, with one more share for variables
            parameter.limit = 1 << (32 - len(pointers).bit_length())
    return Kernel(function.name, parameters, function.required_size, options.values_in, descriptor_set)


def lay_out(
    functions: dict[tree.Function, int], options: Options, alarms: bool, error: Callable[[str, int], Error]
) -> list[Kernel]:
    """The interfaces of the kernels of one module, each given with its descriptor set."""
    kernels = [_lay_out(function, number, options, error) for function, number in functions.items()]
    parameters = [parameter for kernel in kernels for parameter in kernel.parameters]
    spec_ids = count(3)
    for parameter in parameters:
        if parameter.kind == "local":
            parameter.spec_ids = (next(spec_ids),)
    first = next(spec_ids)
    spec_ids = count(first + 4)
    specialized = not all(kernel.required_size for kernel in kernels)
    for kernel in kernels:
        kernel.work_dim_id, kernel.size_is_specialized = first, specialized
    for parameter in parameters:
        wanted = {"sampler": 1, "read_image": 2, "write_image": 2}.get(parameter.kind, 0)
        parameter.spec_ids += tuple(next(spec_ids) for _ in range(wanted))
    for parameter in parameters:
        if alarms and parameter.kind == "buffer":
            parameter.spec_ids = (next(spec_ids),)
    return kernels
