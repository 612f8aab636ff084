"""Shaders, samplers and pipelines. A language that Amber lacks goes as SPIR-V."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

import spvasm
from vkrunner.casefiles.amber.spelling import AMBER_DESCRIPTORS
from vkrunner.casefiles.amber.writer import rays
from vkrunner.casefiles.amber.writer.buffers import Buffers, Form
from vkrunner.casefiles.amber.writer.syntax import block, slot_of
from vkrunner.casefiles.common import literals
from vkrunner.casefiles.common.names import Names
from vkrunner.casefiles.export.compiled import own_text
from vkrunner.data.scalars import SCALARS
from vkrunner.errors import Location, NotSupported
from vkrunner.model.pipelines import SubgroupControl
from vkrunner.model.plan import Plan
from vkrunner.model.program import Bound, LinkedStage
from vkrunner.model.rays import RAY_STAGES
from vkrunner.model.resources import Sampler
from vkrunner.model.steps import Dispatch, Draw
from vkrunner.planning.specialized import with_defaults
from vkrunner.registry.lookup import enumerant_name

_ROLES = {ours: theirs for theirs, ours in AMBER_DESCRIPTORS.items()}


def _shader(name: str, module: LinkedStage) -> Iterator[str]:
    version, text = module.reflection.version, own_text(module)
    form = "GLSL" if module.stage.shader.language == "glsl" else "SPIRV-ASM"
    # Amber ends a shader at the first END, even within a word, and compiles GLSL for SPIR-V 1.5 at most.
    if text is None or "END" in text or version > (1, 5):
        form, text = "SPIRV-ASM", spvasm.disassemble(module.binary)
    if "END" in text:
        form, text = "SPIRV-HEX", "\n".join(literals.rows(module.binary.hex(" ").split(), " "))
    yield from (
        f"SHADER {module.stage.kind} {name} {form} TARGET_ENV spv1.{version[1]}",
        text.rstrip(),
        "END",
        "",
    )


def _with_amber_constants(module: LinkedStage) -> LinkedStage:
    """Amber specializes only 32-bit constants, and none in a ray-tracing stage. The rest become defaults."""
    is_ray_stage = module.stage.kind in RAY_STAGES
    others = {number: data for number, data in module.specialization if len(data) != 4 or is_ray_stage}
    if not others:
        return module
    binary = with_defaults(module.binary, others)
    stage = replace(module.stage, shader=replace(module.stage.shader, language="spirv", source=binary))
    kept = tuple((number, data) for number, data in module.specialization if number not in others)
    return module._replace(stage=stage, binary=binary, specialization=kept)


def _attach(name: str, module: LinkedStage) -> str:
    constants = (
        f"SPECIALIZE {key} AS uint32 {int.from_bytes(value, 'little')}"
        for key, value in module.specialization
    )
    return " \\\n    ".join([f"ATTACH {name} ENTRY_POINT {module.entry.name}", *constants])


def _subgroup(name: str, control: SubgroupControl) -> list[str]:
    settings = {
        "FULLY_POPULATED on": control.full,
        "VARYING_SIZE on": control.varying,
        f"REQUIRED_SIZE {control.size}".upper(): control.size,
    }
    lines = [line for line, is_wanted in settings.items() if is_wanted]
    return block(f"SUBGROUP {name}", lines) if lines else []


def _sampler(name: str, sampler: Sampler, where: Location) -> str:
    if max(sampler.min_filter, sampler.mag_filter) > 1:
        raise NotSupported(f"AmberScript has no filter like that of the sampler {name}", where)
    modes = (enumerant_name("VkSamplerAddressMode", mode) for mode in sampler.address)
    lods = f"MIN_LOD {literals.real(sampler.min_lod)} MAX_LOD {literals.real(sampler.max_lod)}"
    options = [
        f"MAG_FILTER {enumerant_name('VkFilter', sampler.mag_filter)}",
        f"MIN_FILTER {enumerant_name('VkFilter', sampler.min_filter)}",
        *(f"ADDRESS_MODE_{axis} {mode}" for axis, mode in zip("UVW", modes, strict=True)),
        f"BORDER_COLOR {enumerant_name('VkBorderColor', sampler.border)}",
        lods if sampler.normalized else "UNNORMALIZED_COORDS",
    ]
    if sampler.compare is not None:
        options.append(f"COMPARE on COMPARE_OP {enumerant_name('VkCompareOp', sampler.compare)}")
    return literals.CONTINUATION.join([f"SAMPLER {name}", *options])


class Pipelines:
    def __init__(self, plan: Plan, names: Names, buffers: Buffers) -> None:
        self._plan, self._names, self._buffers = plan, names, buffers
        self._shaders: dict[str, list[str]] = {}
        self._pipelines: dict[str, list[str]] = {}
        self._rays = rays.RayWriter(names)

    def shader_lines(self) -> Iterator[str]:
        return (line for shader in self._shaders.values() for line in shader)

    def lines(self, where: Location) -> Iterator[str]:
        yield from (_sampler(self._names.of(name), each, where) for name, each in self._plan.samplers.items())
        yield from (line for pipeline in self._pipelines.values() for line in pipeline)
        yield from self._rays.lines()

    def declare(self, step: Dispatch | Draw, graphics_lines: Sequence[str] = ()) -> str:
        """Gives the words by which a RUN names the step's pipeline."""
        program, where = self._plan.programs[step.pipeline], step.where
        stages = [self._stage(module, where) for module in program.modules]
        push = program.push or step.push
        if step.pipeline.rays:
            bindings = [
                self._rays.bind(each, where) if each.elements[0].scene else self._bind(each, where)
                for each in program.bound
            ]
            return self._rays.pipeline(program, stages, bindings + self._push(push, program.push_size, where))
        body = [line for stage in stages for line in stage.lines]
        body += (*graphics_lines, *(self._bind(each, where) for each in program.bound))
        body += self._push(push, program.push_size, where)
        name = self._names.of(tuple(body), f"run_{program.modules[-1].stage.shader.name}")
        kind = "graphics" if isinstance(step, Draw) else "compute"
        self._pipelines[name] = ["", *block(f"PIPELINE {kind} {name}", body)]
        return name

    def _push(self, push: bytes | str, size: int, where: Location) -> list[str]:
        """The line that binds the push constants, if the shaders have any."""
        if not size:
            return []
        if isinstance(push, str):
            return [f"BIND BUFFER {self._names.of(push)} AS push_constant"]
        data = push[:size].ljust(size, b"\0")
        is_new = data not in self._names
        name = self._names.of(data, "push")
        if is_new:
            self._buffers.declare(name, Form(SCALARS["u32"]), np.frombuffer(data, np.uint8), where)
        return [f"BIND BUFFER {name} AS push_constant"]

    def _stage(self, module: LinkedStage, where: Location) -> rays.DeclaredStage:
        module = _with_amber_constants(module)
        if not module.entry.name.isidentifier():
            raise NotSupported(f"AmberScript cannot name the entry point {module.entry.name!r}", where)
        # A ray-tracing pipeline may use several entry points of a module, and needs a name for each.
        entry = module.entry.name if module.stage.kind in RAY_STAGES else None
        name = self._names.of((module.binary, module.stage.kind, entry), module.stage.shader.name)
        if name not in self._shaders:
            self._shaders[name] = list(_shader(name, module))
        return rays.DeclaredStage(name, [_attach(name, module), *_subgroup(name, module.stage.subgroup)])

    def _bind(self, bound: Bound, where: Location) -> str:
        kind, elements, name = bound.descriptor.kind, bound.elements, self._names.of
        array = "_ARRAY" if len(elements) > 1 else ""
        slot = slot_of(bound)
        if kind == "acceleration_structure":
            raise NotSupported("Amber binds an acceleration structure only to a ray-tracing pipeline", where)
        if kind == "sampler":
            return f"BIND SAMPLER{array} {' '.join(name(each.sampler) for each in elements)} {slot}"
        if len({each.sampler for each in elements}) > 1:
            raise NotSupported("in AmberScript the images of an array share one sampler", where)
        words = [f"BIND BUFFER{array}", *(name(each.resource) for each in elements)]
        words.append(f"AS {_ROLES[kind]}_dynamic" if bound.dynamic else f"AS {_ROLES[kind]}")
        words += [f"SAMPLER {name(elements[0].sampler)}", slot] if elements[0].sampler else [slot]
        if bound.dynamic:
            words += ["OFFSET", *(str(each.dynamic_offset) for each in elements)]
        sizes = [self._plan.resources[each.resource or ""].size for each in elements]
        if any(each.extent(size) != size for each, size in zip(elements, sizes, strict=True)):
            if "texel" in kind:
                raise NotSupported("AmberScript binds only whole texel buffers", where)
            words += ["DESCRIPTOR_OFFSET", *(str(each.offset) for each in elements), "DESCRIPTOR_RANGE"]
            words += (str(each.extent(size)) for each, size in zip(elements, sizes, strict=True))
        return " ".join(words)
