"""What a step binds to TGSI registers, as options for the translator and as plain bindings."""

from collections.abc import Mapping
from dataclasses import replace

from spvasm import tgsi
from spvasm.errors import suggestion
from vkrunner.data.formats import find_format, gallium_name
from vkrunner.data.values import raw
from vkrunner.errors import CaseError, NotSupported
from vkrunner.model.case import Case
from vkrunner.model.pipelines import Argument, Binding, Pipeline, Slot
from vkrunner.model.resources import Resource, Sampler
from vkrunner.planning.compiled import CompiledStage
from vkrunner.registry import lookup


def _arguments_of(kind: str, programs: Mapping[str, tgsi.Program], pipeline: Pipeline) -> dict[str, Argument]:
    """By register, for one stage. `fragment.CONST[0]` is for that stage alone, and goes before `CONST[0]`."""
    for_all, for_this_stage = {}, {}
    for key, argument in pipeline.arguments.items():
        named, _, register = str(key).rpartition(".")
        if named and named not in programs:
            raise CaseError(f"{key} names the {named} stage, which has no TGSI shader here", pipeline.where)
        candidates = [programs[named]] if named else list(programs.values())
        bindable = {name for program in candidates for name in program.bindable()}
        if register not in bindable:
            subject = "the program declares no" if len(candidates) == 1 else "no stage declares"
            raise CaseError(f"{subject} {register}{suggestion(register, bindable)}", pipeline.where)
        if named == kind:
            for_this_stage[register] = argument
        elif not named and register in programs[kind].bindable():
            for_all[register] = argument
    return _with_partners(for_all) | _with_partners(for_this_stage)


def _with_partners(arguments: dict[str, Argument]) -> dict[str, Argument]:
    """A view and its sampler may be bound together, to either register."""
    partners: dict[str, Argument] = {}
    for register, argument in arguments.items():
        file, _, index = register.partition("[")
        first = argument[0] if isinstance(argument, tuple) and argument else Binding()
        if file in ("SAMP", "SVIEW") and first.resource and first.sampler:
            partners |= {f"SAMP[{index}": argument, f"SVIEW[{index}": argument}
    return partners | arguments


class BoundRegisters:
    """The registers of one stage, checked against its program. `programs` has every TGSI stage, by kind."""

    def __init__(
        self, kind: str, programs: Mapping[str, tgsi.Program], pipeline: Pipeline, case: Case
    ) -> None:
        self.program, self.pipeline, self.case = programs[kind], pipeline, case
        self.subject = "the program" if kind == "compute" else f"the {kind} program"
        self.bound: dict[str, tuple[Binding, ...]] = {}
        self.resources: dict[str, Resource] = {}
        self.samplers: dict[str, Sampler] = {}
        for register, argument in _arguments_of(kind, programs, pipeline).items():
            if not isinstance(argument, tuple) or (len(argument) != 1 and register != "GLOBAL"):
                raise self.error(f"{register} takes one resource")
            for binding in argument:
                if register.startswith("SAMP") and binding.sampler is None:
                    raise self.error(f"{register} takes a sampler, and '{binding.resource}' is not one")
                if not register.startswith("SAMP") and binding.resource is None:
                    raise self.error(f"{register} takes a buffer or an image, not a sampler")
            self.bound[register] = argument

    def error(self, message: str) -> CaseError:
        return CaseError(message, self.pipeline.where)

    def resource(self, binding: Binding) -> Resource:
        return self.case.resources[binding.resource or ""]

    def surfaces(self) -> dict[str, tgsi.Surface]:
        return {
            declared.name: self.surface(declared)
            for file in ("RES", "IMAGE")
            for declared in self.program.resources.get(file, {}).values()
            if declared.name in self.bound and not (declared.raw and declared.is_buffer)
        }

    def global_buffers(self) -> tuple[tuple[int, int], ...]:
        """The address and the size of each."""
        parts = [(self.resource(binding), binding) for binding in self.bound.get("GLOBAL", ())]
        return tuple((whole.handle + part.start, part.extent(whole.size)) for whole, part in parts)

    def buffer_sizes(self) -> dict[str, int]:
        """With these, a store far past a buffer lands in its guard, where the case sees it."""
        surfaces = self.surfaces()
        return {
            register: bindings[0].extent(self.resource(bindings[0]).size)
            for register, bindings in self.bound.items()
            if register.startswith(("BUFFER", "RES", "HWATOMIC")) and register not in surfaces
        }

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
            if (0, wanted.binding) in self.pipeline.bindings:
                raise self.error(f"binding {wanted.binding} is taken by {wanted.register} of {self.subject}")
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
        if wanted.kind == "input_attachment":
            raise NotSupported(
                "FBFETCH needs an input attachment, which vkrunner cannot bind", self.pipeline.where
            )
        if register not in self.bound:
            raise self.error(f"{self.subject} uses {register}, and nothing is bound to it")
        binding = self.bound[register][wanted.element]
        if wanted.kind == "sampler":
            return Binding(sampler=self.sampler(binding.sampler or "", wanted.normalized))
        resource = self.resource(binding)
        is_multisampled = resource.shape and resource.shape.samples > 1
        if wanted.kind == "storage_buffer" and (binding.level or is_multisampled):
            raise self.error(f"{register} can only reach the first level of an image with one sample")
        if wanted.kind == "uniform_buffer":
            size = binding.extent(resource.size)
            if size < wanted.size - 3:
                reads = f"{self.subject} reads {wanted.size} bytes of {register}"
                raise self.error(f"{reads}, and '{resource.name}' has {size}")
            return replace(binding, kind=wanted.kind)  # with a kind, it may end within its last register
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
