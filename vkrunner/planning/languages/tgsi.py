"""TGSI: translates a pipeline's program for what is bound to it, and turns its registers into bindings."""

import os
from dataclasses import replace
from weakref import WeakKeyDictionary

import spvasm
from spvasm import tgsi
from spvasm.errors import suggestion
from vkrunner.data.formats import Format, find_format
from vkrunner.data.values import raw
from vkrunner.errors import CaseError
from vkrunner.model.case import Case
from vkrunner.model.pipelines import Binding, Pipeline, Shader, Slot, Stage
from vkrunner.model.resources import Resource, Sampler
from vkrunner.planning.compiled import CompiledStage, Target, case_error
from vkrunner.planning.environments import spirv_version
from vkrunner.registry import lookup

_Translations = dict[tuple[object, ...], tgsi.Translation]
_programs: WeakKeyDictionary[Shader, tuple[tgsi.Program, _Translations]] = WeakKeyDictionary()


def compile_stage(stage: Stage, pipeline: Pipeline, case: Case, target: Target) -> CompiledStage:
    shader = stage.shader
    if stage.kind != "compute":
        raise CaseError(f"TGSI is translated for compute only, not for a {stage.kind} stage", pipeline.where)
    try:
        program, translations = _parsed(shader)
        launch = _Launch(program, pipeline, case)
        options = launch.options(stage)
        identity = tuple(tuple(part.items()) if isinstance(part, dict) else part for part in options)
        if identity not in translations:
            translations[identity] = tgsi.translate(program, options)
    except spvasm.Error as error:
        if error.line is None:  # about the options, which the step gave
            raise CaseError(error.message, pipeline.where) from None
        raise case_error(shader, error) from None
    return launch.compiled(translations[identity])


def _parsed(shader: Shader) -> tuple[tgsi.Program, _Translations]:
    if shader not in _programs:
        if not isinstance(shader.source, str):
            raise spvasm.Error("TGSI must be text")
        folder = os.path.dirname(shader.where.file)
        _programs[shader] = tgsi.parse(shader.source, shader.defines, shader.includes, [folder]), {}
    return _programs[shader]


def gallium_name(format: Format) -> str:
    """Gallium lists channels from the lowest bit up, with X for padding."""
    red = {"gb": "L", "gba": "I"}.get(format.replicated, "R")
    spelled, used = "", 0
    for field in sorted(format.fields, key=lambda field: field.offset):
        spelled += f"X{field.offset - used}" * (field.offset > used)
        spelled += {"r": red, "d": "Z"}.get(field.channel, field.channel.upper()) + str(field.bits)
        used = field.offset + field.bits
    spelled += f"X{8 * format.size - used}" * (8 * format.size > used)
    return f"PIPE_FORMAT_{spelled}_{'FLOAT' if format.numeric.endswith('FLOAT') else format.numeric}"


class _Launch:
    """A pipeline's registers, checked against the program."""

    def __init__(self, program: tgsi.Program, pipeline: Pipeline, case: Case) -> None:
        self.program, self.pipeline, self.case = program, pipeline, case
        self.bound: dict[str, tuple[Binding, ...]] = {}
        self.resources: dict[str, Resource] = {}
        self.samplers: dict[str, Sampler] = {}
        bindable = program.bindable()
        for key, argument in pipeline.arguments.items():
            register = str(key)
            if register not in bindable:
                raise self.error(f"the program declares no {register}{suggestion(register, bindable)}")
            if not isinstance(argument, tuple) or (len(argument) != 1 and register != "GLOBAL"):
                raise self.error(f"{register} takes one resource")
            for binding in argument:
                if register.startswith("SAMP") and binding.sampler is None:
                    raise self.error(f"{register} takes a sampler, and '{binding.resource}' is not one")
                if not register.startswith("SAMP") and binding.resource is None:
                    raise self.error(f"{register} takes a buffer or an image, not a sampler")
            self.bound[register] = argument
        # A view and its sampler may be bound together, to either register.
        for register, argument in list(self.bound.items()):
            file, _, index = register.partition("[")
            if file in ("SAMP", "SVIEW") and argument[0].resource and argument[0].sampler:
                self.bound = {f"SAMP[{index}": argument, f"SVIEW[{index}": argument} | self.bound

    def error(self, message: str) -> CaseError:
        return CaseError(message, self.pipeline.where)

    def resource(self, binding: Binding) -> Resource:
        return self.case.resources[binding.resource or ""]

    def options(self, stage: Stage) -> tgsi.Options:
        shader, pipeline, entry = stage.shader, self.pipeline, stage.entry or "0"
        if not (entry.isascii() and entry.isdigit() and len(entry) < 10):
            raise self.error(f"the entry of a TGSI program is the index of an instruction, not '{entry}'")
        surfaces = {
            declared.name: self.surface(declared)
            for file in ("RES", "IMAGE")
            for declared in self.program.resources.get(file, {}).values()
            if declared.name in self.bound and not (declared.raw and declared.is_buffer)
        }
        spans = [(self.resource(binding), binding) for binding in self.bound.get("GLOBAL", ())]
        return tgsi.Options(
            entry=int(entry),
            block=pipeline.block or self.program.block or (1, 1, 1),
            local_memory=shader.local_memory,
            private_memory=shader.private_memory,
            work_dim=pipeline.work_dim,
            lockstep=shader.lockstep,
            surfaces=surfaces,
            global_buffers=tuple((held.handle + part.start, part.extent(held.size)) for held, part in spans),
            bound=frozenset(self.bound),
            version=spirv_version(shader),
        )

    def surface(self, declared: tgsi.Resource) -> tgsi.Surface:
        register = declared.name
        binding = self.bound[register][0]
        resource = self.resource(binding)
        format = find_format(declared.format, self.pipeline.where) if declared.format else resource.format
        shape = resource.shape
        if format is None or (shape is None and not declared.is_buffer):
            wanted = "a buffer with a format" if declared.is_buffer else "an image"
            raise self.error(f"{register} takes {wanted}, and '{resource.name}' is a plain buffer")
        if shape is None or declared.is_buffer:
            extent = (binding.extent(resource.size) // format.size, 1, 1)
        elif shape.format.size != format.size:
            raise self.error(
                f"{register} is declared as {declared.format}, and '{resource.name}' is {shape.format.name}"
            )
        else:
            width, height, depth = [*shape.extent[: shape.dimensions], shape.layers, 1][:3]
            extent = (width, height, depth)
        # As in GL, an image may be read in another format of the same size.
        return tgsi.Surface(gallium_name(format), extent, as_buffer=resource.format != format)

    def compiled(self, translation: tgsi.Translation) -> CompiledStage:
        bindings: dict[Slot, tuple[Binding, ...]] = {}
        alarms = {}
        for wanted in translation.bindings:
            if wanted.alarm:
                name = f"alarm{wanted.binding}"
                self.resources[name] = Resource(name, 4, self.pipeline.where, raw(bytes(4)))
                alarms[name] = wanted.alarm
                bindings[0, wanted.binding] = (Binding(name),)
            else:
                bindings[0, wanted.binding] = (self.binding(wanted),)
        return CompiledStage(
            translation.binary,
            "main",
            bindings,
            resources=self.resources,
            samplers=self.samplers,
            alarms=alarms,
        )

    def binding(self, wanted: tgsi.Binding) -> Binding:
        register = wanted.register
        if register not in self.bound:
            raise self.error(f"the program uses {register}, and nothing is bound to it")
        binding = self.bound[register][wanted.element]
        if wanted.kind == "sampler":
            return Binding(sampler=self.sampler(binding.sampler or "", wanted.normalized))
        resource = self.resource(binding)
        if wanted.kind == "storage_buffer" and (
            binding.level or (resource.shape and resource.shape.samples > 1)
        ):
            raise self.error(f"{register} can only reach the first level of an image with one sample")
        if wanted.kind == "uniform_buffer":
            size = binding.extent(resource.size)
            if size < wanted.size - 3:
                raise self.error(
                    f"the program reads {wanted.size} bytes of {register}, and '{resource.name}' has {size}"
                )
            return replace(binding, kind=wanted.kind)  # so it may end within its last register
        return replace(binding, sampler=None)

    def sampler(self, name: str, normalized: bool | None) -> str:
        """A RECT target is addressed in texels, whatever its sampler says."""
        sampler = self.case.samplers[name]
        if normalized in (None, sampler.normalized):
            return name
        if not normalized:
            edge, border = (
                lookup.enumerant("VkSamplerAddressMode", f"clamp_to_{end}", self.pipeline.where)
                for end in ("edge", "border")
            )
            u, v, w = (mode if mode == border else edge for mode in sampler.address)
            sampler = Sampler(sampler.mag_filter, sampler.mag_filter, 0, (u, v, w), sampler.border, 0, 0)
        made = f"{name} for RECT {normalized}"
        self.samplers[made] = replace(sampler, normalized=bool(normalized))
        return made
