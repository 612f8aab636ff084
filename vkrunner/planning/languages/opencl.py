"""OpenCL C: compiles the kernel of a pipeline, and turns its arguments into Vulkan's inputs."""

import os
from dataclasses import replace
from functools import lru_cache

import spvasm
from spvasm import opencl
from spvasm.emit import FloatControls
from spvasm.errors import Unsupported, suggestion
from spvasm.opencl import predefined
from spvasm.opencl.interface import ALARM, Kernel, Parameter
from spvasm.opencl.options import parse_options
from vkrunner.data import scalars
from vkrunner.data.formats import Format
from vkrunner.data.values import raw
from vkrunner.errors import CaseError, NotSupported
from vkrunner.model.case import Case
from vkrunner.model.includes import find_sources
from vkrunner.model.pipelines import Argument, Binding, Constant, LocalMemory, Pipeline, Shader, Slot, Stage
from vkrunner.model.resources import Resource, Sampler
from vkrunner.planning.compiled import CompiledStage, Target, case_error
from vkrunner.planning.descriptors import seen_as
from vkrunner.registry import lookup

# In the order of the CLK_ADDRESS_ values.
_ADDRESS_MODES = ("clamp_to_edge", "clamp_to_edge", "clamp_to_border", "repeat", "mirrored_repeat")
_DATA_TYPES = {"UNORM": "UNORM_INT", "SNORM": "SNORM_INT", "UINT": "UNSIGNED_INT", "SINT": "SIGNED_INT"}
_OTHER_DATA_TYPES = {"SFLOAT16": "HALF_FLOAT", "SFLOAT32": "FLOAT", "UNORM5": "UNORM_SHORT_565"}
_WANTED = {
    "value": "a number",
    "local": "an amount of local memory",
    "sampler": "a sampler",
    "buffer": "a buffer",
}


def compile_stage(stage: Stage, pipeline: Pipeline, case: Case, target: Target) -> CompiledStage:
    shader = stage.shader
    if stage.kind != "compute":
        raise CaseError(f"OpenCL C has no {stage.kind} stage", pipeline.where)
    try:
        program = _program(shader, stage.compile_options, _included_texts(shader, stage.compile_options))
        kernels = program.kernels
        name = _kernel_name(stage, pipeline, list(kernels))
        arguments = _by_number(pipeline, name, kernels[name])
        formats = {number: _format(argument, case) for number, argument in arguments.items()}
        texels = tuple((number, seen_as(format)) for number, format in formats.items() if format)
        controls = FloatControls.of_device(target.supported)
        module = _module(program, name, shader.target_env, target.literal, controls, texels)
    except Unsupported as error:
        refusal = case_error(shader, error)
        raise NotSupported(f"spvasm cannot compile this OpenCL C: {refusal.message}", refusal.where) from None
    except spvasm.Error as error:
        raise case_error(shader, error) from None
    return _Launch(module.kernels[name], stage, pipeline, case).compiled(module.binary, arguments)


def _included_texts(shader: Shader, options: tuple[str, ...]) -> tuple[str, ...]:
    if not isinstance(shader.source, str):
        raise spvasm.Error("OpenCL C must be text")
    parsed = parse_options(options)
    if parsed.defines:  # one of them may name a file to include
        shader = replace(shader, defines={**shader.defines, **parsed.defines})
    return tuple(source.text for source in find_sources(shader, parsed.directories).values())


@lru_cache(16)
def _program(shader: Shader, options: tuple[str, ...], texts: tuple[str, ...]) -> opencl.Program:
    """`texts` is only a key of the cache, so that an edited include is compiled again."""
    assert isinstance(shader.source, str)
    folder = os.path.dirname(shader.where.file)
    folders = [os.path.join(folder, each) for each in ("", *parse_options(options).directories)]
    return opencl.Program(shader.source, options, shader.defines, shader.includes, folders)


@lru_cache(64)
def _module(
    program: opencl.Program,
    kernel: str,
    target_env: str | None,
    literal: bool,
    controls: FloatControls,
    texels: tuple[tuple[int, str], ...],
) -> opencl.CompiledKernel:
    return program.compile(
        kernel, target_env, alarms=True, literal=literal, float_controls=controls, texels=dict(texels)
    )


def _kernel_name(stage: Stage, pipeline: Pipeline, names: list[str]) -> str:
    if stage.entry in names:
        return stage.entry
    if stage.entry is None and len(names) == 1:
        return names[0]
    problem = f"has no kernel {stage.entry}" if stage.entry else "needs an entry"
    hint = suggestion(stage.entry or "", names) or f"; its kernels are {', '.join(names)[:300]}"
    raise CaseError(f"shader '{stage.shader.name}' {problem}{hint}", pipeline.where)


def _by_number(pipeline: Pipeline, kernel: str, names: list[str]) -> dict[int, Argument]:
    """Where a script gives one argument by name and by number, the later counts."""
    arguments = {}
    for key, argument in pipeline.arguments.items():
        number = names.index(key) if isinstance(key, str) and key in names else key
        if isinstance(number, str):
            raise CaseError(
                f"kernel {kernel} has no parameter {key}{suggestion(number, names)}", pipeline.where
            )
        if not 0 <= number < len(names):
            raise CaseError(
                f"kernel {kernel} takes {len(names)} arguments, and has no number {key}", pipeline.where
            )
        arguments[number] = argument
    return arguments


def _format(argument: Argument, case: Case) -> Format | None:
    resource = argument[0].resource if isinstance(argument, tuple) and argument else None
    return case.resources[resource].format if resource is not None else None


def _channel_codes(format: Format) -> tuple[int, int]:
    """OpenCL's channel order and data type, or 0 where it has none such."""
    order = "".join(letter for letter in format.name.partition("_")[0] if letter.isalpha())
    bits = format.fields[0].bits
    data_type = _OTHER_DATA_TYPES.get(f"{format.numeric}{bits}", f"{_DATA_TYPES.get(format.numeric)}{bits}")
    return predefined.CHANNEL_ORDERS.get(order, 0), predefined.CHANNEL_DATA_TYPES.get(data_type, 0)


def _literal_sampler(flags: int, for_integers: bool) -> Sampler:
    filter = int(bool(flags & predefined.LINEAR))
    mode = _ADDRESS_MODES[(flags & predefined.ADDRESS_MASK) // 2]
    address = lookup.enumerants("VkSamplerAddressMode")[mode]
    border = lookup.enumerants("VkBorderColor")[f"{'int' if for_integers else 'float'}_transparent_black"]
    return Sampler(filter, filter, address=(address, address, address), border=border, max_lod=0.0)


class _Launch:
    """Gathers the inputs of one pipeline."""

    def __init__(self, kernel: Kernel, stage: Stage, pipeline: Pipeline, case: Case) -> None:
        self._kernel, self._stage, self._pipeline, self._case = kernel, stage, pipeline, case
        self._bindings: dict[Slot, tuple[Binding, ...]] = {}
        self._resources: dict[str, Resource] = {}
        self._samplers: dict[str, Sampler] = {}
        self._constants = dict(enumerate((pipeline.work_dim, *pipeline.global_offset), kernel.work_dim_id))
        self._blocks: dict[Slot | None, bytearray] = {}

    def compiled(self, binary: bytes, arguments: dict[int, Argument]) -> CompiledStage:
        kernel = self._kernel
        self._workgroup_size()
        for number, parameter in enumerate(kernel.parameters):
            if number in arguments:
                self._argument(parameter, arguments[number])
        for number, parameter in enumerate(kernel.parameters):
            if number not in arguments:
                self._bound_directly(parameter)
        for slot, block in self._blocks.items():
            if slot is not None:
                self._own_buffer(f"values {slot[1]}", slot, bytes(block) + bytes(-len(block) % 16))
        for slot, literal in kernel.samplers.items():
            self._own_sampler(slot, _literal_sampler(*literal))
        if kernel.alarm:
            self._own_buffer("alarm", kernel.alarm, ALARM)
        specialization = {
            spec_id: self._numbers([value], "u32", "the launch")
            for spec_id, value in self._constants.items()
            if spec_id not in self._stage.specialization
        }
        push = bytes(self._blocks.get(None, b""))
        alarms = {"alarm": "\n".join(kernel.alarm_messages)} if kernel.alarm else {}
        return CompiledStage(
            binary,
            kernel.name,
            self._bindings,
            specialization,
            push + bytes(-len(push) % 4),
            self._resources,
            self._samplers,
            alarms,
        )

    def _fault(self, parameter: Parameter, problem: str) -> CaseError:
        subject = f"parameter {parameter.name} ({parameter.type}) of kernel {self._kernel.name}"
        return CaseError(f"{subject} {problem}", self._pipeline.where)

    def _numbers(self, values: list[int | float], type: str, subject: str) -> bytes:
        try:
            return scalars.convert(values, scalars.SCALARS[type], None, either_sign=True).tobytes()
        except CaseError as error:
            raise CaseError(f"{subject}: {error.message}", self._pipeline.where) from None

    def _workgroup_size(self) -> None:
        required, block = self._kernel.required_size, self._pipeline.block
        if required and block not in (None, required):
            message = f"kernel {self._kernel.name} requires a workgroup of {required}, not {block}"
            raise CaseError(message, self._pipeline.where)
        self._constants.update(enumerate(block or ()))

    def _own_buffer(self, name: str, slot: Slot, data: bytes) -> None:
        self._resources[name] = Resource(name, len(data), self._pipeline.where, raw(data))
        self._bindings[slot] = (Binding(name),)

    def _own_sampler(self, slot: Slot, sampler: Sampler) -> None:
        name = f"sampler {slot[0]}.{slot[1]}"
        self._samplers[name] = sampler
        self._bindings[slot] = (Binding(sampler=name),)

    def _bound_directly(self, parameter: Parameter) -> None:
        """A script may use clspv's bindings, specialization ids and push constants in place of arguments."""
        if parameter.kind == "local":
            given = parameter.spec_ids[0] in self._stage.specialization
        else:
            is_supplied = parameter.slot is None or parameter.slot in self._pipeline.bindings  # None: pushed
            given = is_supplied and parameter.slot not in self._blocks
        if not given:
            raise self._fault(parameter, "is given no argument")
        if parameter.slot and parameter.kind not in ("value", "sampler"):
            self._check_resource(parameter, self._pipeline.bindings[parameter.slot][0])

    def _argument(self, parameter: Parameter, argument: Argument) -> None:
        if parameter.slot in self._pipeline.bindings:
            raise self._fault(parameter, "is given both as an argument and by its binding")
        binding = argument[0] if isinstance(argument, tuple) and len(argument) == 1 else Binding()
        if parameter.kind == "value" and isinstance(argument, Constant):
            block = self._blocks.setdefault(parameter.slot, bytearray())
            block += bytes(parameter.offset - len(block)) + self._value(parameter, argument.value)
        elif parameter.kind == "local" and isinstance(argument, LocalMemory) and argument.size > 0:
            self._check_span(parameter, argument.size)
            self._constants[parameter.spec_ids[0]] = -(-argument.size // parameter.size)
        elif parameter.kind == "sampler" and parameter.slot and binding.sampler is not None:
            # The kernel normalizes coordinates itself, as its flags tell it to.
            sampler = self._case.samplers[binding.sampler]
            flags = predefined.LINEAR if sampler.mag_filter else predefined.NEAREST
            self._constants[parameter.spec_ids[0]] = flags | sampler.normalized
            self._own_sampler(parameter.slot, replace(sampler, normalized=True))
        elif parameter.kind not in ("value", "sampler") and parameter.slot and binding.resource is not None:
            self._check_resource(parameter, binding)
            self._bindings[parameter.slot] = (binding,)
        else:
            raise self._fault(parameter, f"needs {_WANTED.get(parameter.kind, 'an image')}")

    def _value(self, parameter: Parameter, value: tuple[int | float, ...] | bytes) -> bytes:
        if isinstance(value, bytes):
            if len(value) != parameter.size:
                raise self._fault(parameter, f"has {parameter.size} bytes, not {len(value)}")
            return value
        places, data = parameter.scalars(), bytearray(parameter.size)
        if len(value) != len(places):
            raise self._fault(parameter, f"takes {len(places)} numbers, not {len(value)}")
        for number, (offset, type) in zip(value, places, strict=True):
            name = f"{type.kind[0].replace('b', 'u')}{type.bits}"
            data[offset : offset + type.size] = self._numbers([number], name, f"parameter {parameter.name}")
        return bytes(data)

    def _check_resource(self, parameter: Parameter, binding: Binding) -> None:
        resource = self._case.resources.get(binding.resource or "")
        if resource and parameter.kind == "buffer":
            size = binding.extent(resource.size)
            self._check_span(parameter, size)
            self._constants.update(dict.fromkeys(parameter.spec_ids, size))
        elif resource and resource.format:
            self._constants.update(zip(parameter.spec_ids, _channel_codes(resource.format), strict=True))

    def _check_span(self, parameter: Parameter, size: int) -> None:
        if size >= parameter.limit:
            reason = f"spans less than {parameter.limit >> 20} MiB, as the kernel's pointers share 32 bits"
            raise NotSupported(self._fault(parameter, reason).message, self._pipeline.where)
