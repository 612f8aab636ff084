"""Fills in a module's `Reflection`: its descriptors, entry points and specialization constants."""

import struct
from collections import defaultdict
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from spvasm import grammar
from spvasm.binary import Words, read_string
from spvasm.errors import Error
from spvasm.interface import (
    Attribute,
    Descriptor,
    DescriptorKind,
    EntryPoint,
    Reflection,
    Scalar,
    SpecConstant,
)
from spvasm.ir import Instruction, ModuleScan
from spvasm.reflection.blocks import Blocks
from spvasm.reflection.constants import Constants, literal_bits
from spvasm.reflection.index import Index, name_of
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
_OPS = grammar.table("Op").by_name
_ATOMICS = frozenset(name for name in _OPS if name.startswith("OpAtomic")) - {"OpAtomicFlagClear"}
_SUBGROUP_OPERATIONS = frozenset(name for name in _OPS if name.startswith("OpGroupNonUniform"))
_FLOAT_CODES = {16: "<e", 32: "<f", 64: "<d"}


def reflect(binary: bytes, specialization: Mapping[int, int] = MappingProxyType({})) -> Reflection:
    """Describe a module's interface. `specialization` maps a SpecId to the raw bits of its value.

    The module is not validated; one that is too malformed to describe raises `Error`.
    """
    module = ModuleScan(binary)
    try:
        return _Reflector(module, specialization).reflection()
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
    def __init__(self, module: ModuleScan, specialization: Mapping[int, int]) -> None:
        self.version = module.version
        self.index = index = Index(module)
        self.constants = Constants(index, specialization)
        self.types = Types(index, self.constants)
        self.blocks = Blocks(index, self.types)
        self.variables = dict(self._variables())
        self.uses = Uses(index, self.variables.keys())
        self.builtins = index.decorated("BuiltIn")
        self.descriptors = dict(self._descriptors())
        self.modes: dict[int, dict[str, Words]] = defaultdict(dict)
        for each in (*index.all("OpExecutionMode"), *index.all("OpExecutionModeId")):
            modes, name = self.modes[each.operands[0]], name_of("ExecutionMode", each.operands[1])
            modes[name] = modes.get(name, ()) + each.operands[2:]

    def reflection(self) -> Reflection:
        index, constants = self.index, sorted(self._spec_constants())
        return Reflection(
            version=self.version,
            capabilities=frozenset(
                name_of("Capability", each.operands[0]) for each in index.all("OpCapability")
            ),
            extensions=frozenset(each.string() for each in index.all("OpExtension")),
            entry_points=tuple(map(self._entry_point, index.all("OpEntryPoint"))),
            descriptors=tuple(self.descriptors.values()),
            specialization={constant.spec_id: constant.scalar for constant in constants},
            subgroup_types=frozenset(filter(None, map(self.types.scalar, self._subgroup_types()))),
            atomics=frozenset(self._atomics()),
            initializes_workgroup_memory=any(
                variable.initialized and variable.storage == "Workgroup"
                for variable in self.variables.values()
            ),
            constants=tuple(constants),
        )

    def _spec_constants(self) -> Iterator[SpecConstant]:
        for id_, spec_id in self.index.decorated("SpecId").items():
            constant = self.index.definitions[id_]
            if scalar := self.types.scalar(constant.type or 0):
                yield SpecConstant(spec_id, self.index.name(id_), scalar, self._default(constant, scalar))

    def _default(self, constant: Instruction, scalar: Scalar) -> bool | int | float:
        if scalar.kind == "bool":
            return constant.op == "OpSpecConstantTrue"
        size = min(scalar.bits, 64) // 8
        data = literal_bits(constant.operands).to_bytes(8, "little")[:size]
        has_encoding = len(self.types.get(constant.type or 0)[1]) > 1  # such as BFloat16KHR
        if scalar.kind == "float" and scalar.bits in _FLOAT_CODES and not has_encoding:
            return float(struct.unpack(_FLOAT_CODES[scalar.bits], data)[0])
        return int.from_bytes(data, "little", signed=scalar.kind == "int")

    def _variables(self) -> Iterator[tuple[int, _Variable]]:
        for each in self.index.all("OpVariable"):
            storage, *initializer = each.operands
            _, contents = self.index.definitions[each.type or 0].operands
            yield each.result or 0, _Variable(name_of("StorageClass", storage), contents, bool(initializer))
        for each in self.index.all("OpUntypedVariableKHR"):
            storage, *optional = each.operands  # the type of its contents, then an initializer
            contents = optional[0] if optional else 0
            yield each.result or 0, _Variable(name_of("StorageClass", storage), contents, len(optional) > 1)

    def _descriptors(self) -> Iterator[tuple[int, Descriptor]]:
        index, types = self.index, self.types
        bindings = index.decorated("Binding")
        measured = self._reaching("OpArrayLength", "OpUntypedArrayLengthKHR")
        atomic = self._reaching("OpImageTexelPointer", "OpUntypedImageTexelPointerEXT")
        for id_, variable in self.variables.items():
            if id_ not in bindings or variable.storage not in ("Uniform", "StorageBuffer", "UniformConstant"):
                continue
            element, length, _ = types.without_arrays(variable.type)
            name, operands = types.get(element)
            block = self.blocks.struct(element) if name == "OpTypeStruct" else None
            image = element if name == "OpTypeImage" else None
            if name == "OpTypeSampledImage":
                image = operands[0]
            kind = self._descriptor_kind(variable.storage, element, image)
            read_only = index.has("NonWritable", id_) or (
                block is not None
                and all(index.has("NonWritable", element, member) for member in range(len(operands)))
            )
            descriptor = Descriptor(
                set=index.decoration("DescriptorSet", id_) or 0,
                binding=bindings[id_],
                kind=kind,
                name=index.name(id_),
                length=length,
                size=block.size if block else 0,
                image=types.image(image) if image else None,
                writable=kind.startswith("storage") and not read_only,
                measured=id_ in measured,
                atomic=id_ in atomic,
                block=block,
            )
            yield id_, descriptor

    def _reaching(self, typed: str, untyped: str) -> set[int]:
        """The variables that an instruction, or its twin for untyped pointers, may be applied to."""
        pointers = [each.operands[0] for each in self.index.in_functions([typed])]
        pointers += [each.operands[1] for each in self.index.in_functions([untyped])]
        return self.uses.origins(pointers) if pointers else set()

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

    def _entry_point(self, instruction: Instruction) -> EntryPoint:
        model, function = name_of("ExecutionModel", instruction.operands[0]), instruction.operands[1]
        name, after_name = read_string(instruction.operands, 2)
        interface = instruction.operands[after_name:]
        if function not in self.index.functions:
            raise Error(f"the module is malformed: the entry point {name[:100]!r} is not a function")
        functions = self.uses.call_tree(function)
        used = sorted(self.uses.static(functions))
        contents = defaultdict(list)
        for variable in map(self.variables.__getitem__, used):
            if variable.type:
                contents[variable.storage].append(variable.type)
        pushed = [self.blocks.as_struct(type_id) for type_id in contents["PushConstant"]]
        push_constants = max(pushed, key=lambda block: block.size, default=None)
        descriptors = [self.descriptors[id_] for id_ in used if id_ in self.descriptors]
        return EntryPoint(
            name=name,
            model=model,
            modes=self.modes[function],
            local_size=self._local_size(self.modes[function]) if model in _WITH_WORKGROUPS else None,
            descriptors=tuple(sorted(descriptors, key=lambda descriptor: descriptor[:2])),
            push_constant_size=push_constants.size if push_constants else 0,
            workgroup_memory=self._workgroup_memory(contents["Workgroup"]),
            inputs=self._attributes(interface, "Input", model),
            outputs=self._attributes(interface, "Output", model),
            builtins=frozenset(name_of("BuiltIn", each) for each in self._accessed_builtins(functions, used)),
            opcodes=frozenset().union(*(self.index.functions[each].ops for each in functions)),
            push_constants=push_constants,
            task_payload=self.types.std430_members(tuple(contents["TaskPayloadWorkgroupEXT"]))[0],
            per_primitive=self._per_primitive(interface, model),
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
            return max(self.blocks.as_struct(each).size for each in blocks)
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

    def _per_primitive(self, interface: Words, model: str) -> frozenset[int]:
        if model not in ("MeshEXT", "MeshNV", "Fragment"):
            return frozenset()
        # A block has the decoration on its members.
        marked = tuple(
            id_
            for id_ in self.variables.keys() & interface
            if self.index.has("PerPrimitiveEXT", id_)
            or self.index.has("PerPrimitiveEXT", self.types.without_arrays(self.variables[id_].type)[0], 0)
        )
        attributes = self._attributes(marked, "Input" if model == "Fragment" else "Output", model)
        return frozenset(attribute.location for attribute in attributes)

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

    def _subgroup_types(self) -> Iterator[int]:
        for instruction in self.index.in_functions(_SUBGROUP_OPERATIONS):
            yield instruction.type or 0
            if instruction.op == "OpGroupNonUniformAllEqual":
                yield self.uses.type_of(instruction.operands[1])

    def _atomics(self) -> Iterator[tuple[str, str, Scalar]]:
        for instruction in self.index.in_functions(_ATOMICS):
            value_type = instruction.type or self.uses.type_of(
                instruction.operands[3]
            )  # a store has no result
            storage = self.types.get(self.uses.type_of(instruction.operands[0]))[1][0]
            if scalar := self.types.scalar(value_type):
                yield instruction.op, name_of("StorageClass", storage), scalar
