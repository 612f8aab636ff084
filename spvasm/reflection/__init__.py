"""What a module asks of the program that runs it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from spvasm import grammar
from spvasm.binary import Words, read_string, read_words
from spvasm.errors import BinaryError, Error
from spvasm.interface import Attribute, Descriptor, DescriptorKind, EntryPoint, Reflection, Scalar
from spvasm.reflection.constants import Constants
from spvasm.reflection.index import OP, Index, name_of
from spvasm.reflection.types import Types
from spvasm.reflection.uses import Uses

_WORKGROUP_SIZE = grammar.enumerant("BuiltIn", "WorkgroupSize")
_WITH_WORKGROUPS = ("GLCompute", "Kernel", "TaskNV", "MeshNV", "TaskEXT", "MeshEXT")
# Where variables have an outer array, with an element for each vertex, that takes no locations.
_PER_VERTEX = {
    "Input": ("TessellationControl", "TessellationEvaluation", "Geometry"),
    "Output": ("TessellationControl", "MeshNV", "MeshEXT"),
}
_OPAQUE_KINDS: dict[str, DescriptorKind] = {
    "OpTypeSampler": "sampler",
    "OpTypeAccelerationStructureKHR": "acceleration_structure",
}
_ATOMICS = {number for name, number in OP.items() if name.startswith("Atomic")}
_SUBGROUP_OPERATIONS = {number for name, number in OP.items() if name.startswith("GroupNonUniform")}


def reflect(binary: bytes, specialization: Mapping[int, int] = MappingProxyType({})) -> Reflection:
    """Describe a module's interface. `specialization` maps a SpecId to the raw bits of its value.

    The module is not validated; one that is too malformed to describe raises `Error`.
    """
    words = read_words(binary)
    if len(binary) % 4:
        raise BinaryError(f"the module ends inside a word, after {len(binary)} bytes", len(binary) & ~3)
    try:
        return _Reflector(words, specialization).reflection()
    except RecursionError:
        raise Error("the module's types nest too deeply, or contain themselves") from None
    except (LookupError, ValueError, TypeError) as error:
        # Checking each operand would cost every valid module, and the validator says it better.
        raise Error(
            "the module is malformed: an operand is missing, or is an id of the wrong kind"
        ) from error


class _Variable(NamedTuple):
    storage: str
    type: int  # of its contents; 0 for an untyped variable that gives none
    initialized: bool


class _Reflector:
    def __init__(self, words: Words, specialization: Mapping[int, int]) -> None:
        self.version = (words[1] >> 16 & 0xFF, words[1] >> 8 & 0xFF)
        self.index = index = Index(words)
        self.constants = Constants(index, specialization)
        self.types = Types(index, self.constants)
        self.variables = dict(self._variables())
        self.uses = Uses(index, self.variables.keys())
        self.builtins = index.decorated("BuiltIn")
        self.descriptors = dict(self._descriptors())
        self.modes: dict[int, dict[str, Words]] = defaultdict(dict)
        for each in (*index.all("ExecutionMode"), *index.all("ExecutionModeId")):
            modes, name = self.modes[each[1]], name_of("ExecutionMode", each[2])
            modes[name] = modes.get(name, ()) + each[3:]

    def reflection(self) -> Reflection:
        index, spec_ids = self.index, self.index.decorated("SpecId")
        spec_types = {
            number: self.types.scalar(index.definitions[id_][1]) for id_, number in spec_ids.items()
        }
        return Reflection(
            version=self.version,
            capabilities=frozenset(name_of("Capability", each[1]) for each in index.all("Capability")),
            extensions=frozenset(read_string(each, 1)[0] for each in index.all("Extension")),
            entry_points=tuple(map(self._entry_point, index.all("EntryPoint"))),
            descriptors=tuple(self.descriptors.values()),
            specialization={number: scalar for number, scalar in spec_types.items() if scalar},
            subgroup_types=frozenset(filter(None, map(self.types.scalar, self._subgroup_types()))),
            atomics=frozenset(self._atomics()),
            initializes_workgroup_memory=any(
                variable.initialized and variable.storage == "Workgroup"
                for variable in self.variables.values()
            ),
        )

    def _variables(self) -> Iterator[tuple[int, _Variable]]:
        for each in self.index.all("Variable"):
            contents = self.index.definitions[each[1]][3]
            yield each[2], _Variable(name_of("StorageClass", each[3]), contents, len(each) > 4)
        for each in self.index.all("UntypedVariableKHR"):
            contents = each[4] if len(each) > 4 else 0
            yield each[2], _Variable(name_of("StorageClass", each[3]), contents, len(each) > 5)

    def _descriptors(self) -> Iterator[tuple[int, Descriptor]]:
        index, types = self.index, self.types
        bindings = index.decorated("Binding")
        names = {each[1]: read_string(each, 2)[0] for each in index.all("Name") if each[1] in bindings}
        measured = self._reaching("ArrayLength", "UntypedArrayLengthKHR")
        atomic = self._reaching("ImageTexelPointer", "UntypedImageTexelPointerEXT")
        for id_, variable in self.variables.items():
            if id_ not in bindings or variable.storage not in ("Uniform", "StorageBuffer", "UniformConstant"):
                continue
            element, length, _ = types.without_arrays(variable.type)
            name, operands = types.get(element)
            is_block = name == "OpTypeStruct"
            image = (
                operands[0] if name == "OpTypeSampledImage" else element if name == "OpTypeImage" else None
            )
            kind = self._descriptor_kind(variable.storage, element, image)
            read_only = index.has("NonWritable", id_) or (
                is_block and all(index.has("NonWritable", element, member) for member in range(len(operands)))
            )
            descriptor = Descriptor(
                set=index.decoration("DescriptorSet", id_) or 0,
                binding=bindings[id_],
                kind=kind,
                name=names.get(id_, ""),
                length=length,
                size=types.explicit_size(element) if is_block else 0,
                image=types.image(image) if image else None,
                writable=kind.startswith("storage") and not read_only,
                measured=id_ in measured,
                atomic=id_ in atomic,
            )
            yield id_, descriptor

    def _reaching(self, typed: str, untyped: str) -> set[int]:
        """The variables that an instruction, or its twin for untyped pointers, may be applied to."""
        pointers = [each[3] for each in self.index.in_functions(typed)]
        return self.uses.origins(pointers + [each[4] for each in self.index.in_functions(untyped)])

    def _descriptor_kind(self, storage: str, type_id: int, image: int | None) -> DescriptorKind:
        if storage != "UniformConstant":
            is_storage = storage == "StorageBuffer" or self.index.has("BufferBlock", type_id)
            return "storage_buffer" if is_storage else "uniform_buffer"
        name = self.types.get(type_id)[0]
        if image is None:
            if name not in _OPAQUE_KINDS:
                raise Error(
                    f"a UniformConstant variable with a binding is an {name}, which no descriptor holds"
                )
            return _OPAQUE_KINDS[name]
        dim, is_storage = self.types.image(image).dim, self.types.get(image)[1][5] == 2
        if dim == "Buffer":
            return "storage_texel_buffer" if is_storage else "uniform_texel_buffer"
        if name == "OpTypeSampledImage":
            return "combined_image_sampler"
        if dim == "SubpassData":
            return "input_attachment"
        return "storage_image" if is_storage else "sampled_image"

    def _entry_point(self, instruction: Words) -> EntryPoint:
        model, function = name_of("ExecutionModel", instruction[1]), instruction[2]
        name, interface = read_string(instruction, 3)
        if function not in self.index.functions:
            raise Error(f"the module is malformed: the entry point {name[:100]!r} is not a function")
        functions = self.uses.call_tree(function)
        used = sorted(self.uses.static(functions))
        contents = defaultdict(list)
        for variable in map(self.variables.__getitem__, used):
            if variable.type:
                contents[variable.storage].append(variable.type)
        opcodes = {opcode for each in functions for opcode in self.index.functions[each]}
        descriptors = [self.descriptors[id_] for id_ in used if id_ in self.descriptors]
        return EntryPoint(
            name=name,
            model=model,
            modes=self.modes[function],
            local_size=self._local_size(self.modes[function]) if model in _WITH_WORKGROUPS else None,
            descriptors=tuple(sorted(descriptors, key=lambda descriptor: descriptor[:2])),
            push_constant_size=max(map(self.types.explicit_size, contents["PushConstant"]), default=0),
            workgroup_memory=self._workgroup_memory(contents["Workgroup"]),
            inputs=self._attributes(instruction[interface:], "Input", model),
            outputs=self._attributes(instruction[interface:], "Output", model),
            builtins=frozenset(name_of("BuiltIn", each) for each in self._accessed_builtins(functions, used)),
            opcodes=frozenset(name_of("Op", opcode) for opcode in opcodes),
        )

    def _local_size(self, modes: Mapping[str, Words]) -> tuple[int, int, int] | None:
        vector = next((id_ for id_, builtin in self.builtins.items() if builtin == _WORKGROUP_SIZE), None)
        if vector is not None and vector not in self.variables:
            x, y, z = (self.constants.integer(vector, component) for component in range(3))
        elif "LocalSizeId" in modes:
            x, y, z = map(self.constants.integer, modes["LocalSizeId"][:3])
        elif "LocalSize" in modes:
            x, y, z = modes["LocalSize"][:3]
        else:
            return None
        return x, y, z

    def _workgroup_memory(self, contents: list[int]) -> int:
        blocks = [each for each in contents if self.index.has("Block", each)]
        if blocks:  # they all alias one another
            return max(map(self.types.explicit_size, blocks))
        return self.types.std430_members(tuple(contents))[0]

    def _attributes(self, interface: Words, storage: str, model: str) -> tuple[Attribute, ...]:
        index = self.index
        attributes: list[Attribute] = []
        for id_ in dict.fromkeys(interface):
            variable = self.variables.get(id_)
            if variable is None or variable.storage != storage or id_ in self.builtins:
                continue
            type_id = variable.type
            name, operands = self.types.get(type_id)
            if name == "OpTypeArray" and (model in _PER_VERTEX[storage] or index.has("PerVertexKHR", id_)):
                per_patch = index.has("Patch", id_) or index.has("Patch", operands[0], 0)
                type_id = type_id if per_patch else operands[0]
            attributes += self.types.attributes(type_id, index.decoration("Location", id_))
        return tuple(sorted(attributes))

    def _accessed_builtins(self, functions: list[int], used: list[int]) -> Iterator[int]:
        for id_ in used:
            if id_ in self.builtins:
                yield self.builtins[id_]
            elif self.variables[id_].storage in _PER_VERTEX:
                block, _, dimensions = self.types.without_arrays(self.variables[id_].type)
                if self.index.has("BuiltIn", block, 0):
                    indices = self.uses.member_indices(functions, id_, dimensions)
                    every = range(len(self.types.get(block)[1]))
                    for member in every if indices is None else map(self.constants.integer, indices):
                        if (builtin := self.index.decoration("BuiltIn", block, member)) is not None:
                            yield builtin

    def _instructions(self, opcodes: set[int]) -> Iterator[tuple[int, Words]]:
        for section in self.index.functions.values():
            for opcode in opcodes.intersection(section):
                yield from ((opcode, instruction) for instruction in section[opcode])

    def _subgroup_types(self) -> Iterator[int]:
        for opcode, instruction in self._instructions(_SUBGROUP_OPERATIONS):
            yield instruction[1]
            if opcode == OP["GroupNonUniformAllEqual"]:
                yield self.uses.type_of(instruction[4])

    def _atomics(self) -> Iterator[tuple[str, str, Scalar]]:
        for opcode, instruction in self._instructions(_ATOMICS):
            if opcode == OP["AtomicStore"]:
                pointer, value_type = instruction[1], self.uses.type_of(instruction[4])
            elif opcode == OP["AtomicFlagClear"]:
                continue
            else:
                pointer, value_type = instruction[3], instruction[1]
            storage = self.types.get(self.uses.type_of(pointer))[1][0]
            if scalar := self.types.scalar(value_type):
                yield name_of("Op", opcode), name_of("StorageClass", storage), scalar
