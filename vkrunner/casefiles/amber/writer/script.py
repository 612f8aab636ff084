"""A case as one AmberScript that Amber itself runs. TGSI and OpenCL C go as the SPIR-V that they become."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

import spvasm
from vkrunner.casefiles.amber.writer.buffers import Buffers, Form, is_writable, starting_bytes
from vkrunner.casefiles.amber.writer.needs import Needs
from vkrunner.casefiles.amber.writer.texels import texel_check
from vkrunner.casefiles.common import literals
from vkrunner.casefiles.common.checks import Check
from vkrunner.casefiles.common.names import Names
from vkrunner.casefiles.common.spelling import AMBER_DESCRIPTORS
from vkrunner.data.scalars import SCALARS, DType, unsigned
from vkrunner.data.values import POISON
from vkrunner.errors import Location, NotSupported
from vkrunner.model.case import Case
from vkrunner.model.outcome import Settings
from vkrunner.model.program import Bound, LinkedPipeline, LinkedStage
from vkrunner.model.resources import Sampler
from vkrunner.model.steps import (
    Copy,
    Dispatch,
    Expectation,
    ExpectPixels,
    ExpectSimilar,
    ExpectValues,
    Repeat,
    Step,
    Write,
)
from vkrunner.planning.environments import vulkan_for
from vkrunner.planning.planner import Planner
from vkrunner.registry.lookup import enumerant_name

MAX_UNROLLED = 1 << 20  # commands; AmberScript's REPEAT does not nest

# AmberScript's keywords are all capitals.
_RESERVED = r"[A-Z0-9_]{2,}|_.*|(?i:nan)|framebuffer"
_ROLES = {ours: theirs for theirs, ours in AMBER_DESCRIPTORS.items()}


def _shader(name: str, module: LinkedStage) -> Iterator[str]:
    shader, version = module.stage.shader, module.reflection.version
    form, text = "GLSL" if shader.language == "glsl" else "SPIRV-ASM", shader.source
    is_changed = shader.language in ("tgsi", "opencl") or shader.defines or module.stage.optimizations
    # Amber ends a shader at the first END, even within a word, and compiles GLSL for SPIR-V 1.5 at most.
    if isinstance(text, bytes) or is_changed or "END" in text or "#include" in text or version > (1, 5):
        form, text = "SPIRV-ASM", spvasm.disassemble(module.binary)
    if "END" in text:
        form, text = "SPIRV-HEX", "\n".join(literals.rows(module.binary.hex(" ").split(), " "))
    yield from (f"SHADER compute {name} {form} TARGET_ENV spv1.{version[1]}", text.rstrip(), "END", "")


def _sampler(name: str, sampler: Sampler, where: Location) -> str:
    if sampler.mipmap_mode or max(sampler.min_filter, sampler.mag_filter) > 1:
        raise NotSupported(f"AmberScript has no filter like that of the sampler {name}", where)
    modes = (enumerant_name("VkSamplerAddressMode", mode) for mode in sampler.address)
    options = [
        f"MAG_FILTER {enumerant_name('VkFilter', sampler.mag_filter)}",
        f"MIN_FILTER {enumerant_name('VkFilter', sampler.min_filter)}",
        *(f"ADDRESS_MODE_{axis} {mode}" for axis, mode in zip("UVW", modes, strict=True)),
        f"BORDER_COLOR {enumerant_name('VkBorderColor', sampler.border)}",
        f"MIN_LOD {sampler.min_lod:f} MAX_LOD {sampler.max_lod:f}"
        if sampler.normalized
        else "UNNORMALIZED_COORDS",
    ]
    if sampler.compare is not None:
        options.append(f"COMPARE on COMPARE_OP {enumerant_name('VkCompareOp', sampler.compare)}")
    return " \\\n  ".join([f"SAMPLER {name}", *options])


class _Writer:
    def __init__(self, case: Case) -> None:
        self._case, self._names, self._needs = case, Names(_RESERVED), Needs()
        self._plan = Planner(case, self._needs, Settings(printing=False)).plan()
        self._buffers = Buffers(self._names, dict(self._plan.resources), self._choose_forms())
        self._shaders: dict[bytes, list[str]] = {}
        self._pipelines: dict[tuple[LinkedPipeline, bytes | str], list[str]] = {}

    def _choose_forms(self) -> dict[str, Form]:
        """Texels keep their format. Any other buffer takes the narrowest type that it is checked as."""
        plan, forms = self._plan, {}
        for bound in (bound for program in plan.programs.values() for bound in program.bound):
            for binding in bound.elements if bound.descriptor.image else ():
                resource = plan.resources[binding.resource or ""]
                assert resource.format is not None
                shape = None if "texel" in bound.descriptor.kind else resource.shape
                if shape or resource.name not in forms:
                    forms[resource.name] = Form.of_texels(resource.format, shape, resource.where)
        checked: dict[str, list[DType]] = defaultdict(list)
        for step in plan.steps:
            if isinstance(step, ExpectValues | ExpectSimilar):
                checked[step.resource].append(step.view.dtype)
            elif isinstance(step, ExpectPixels):
                checked[step.resource].append(texel_check(step, plan.resources[step.resource]).dtype)
        for step in plan.steps:  # these need both sides alike
            if isinstance(step, Copy | ExpectSimilar):
                first, second = (
                    (step.source, step.target) if isinstance(step, Copy) else (step.resource, step.other)
                )
                form = forms.get(first) or forms.get(second)
                if form and plan.resources[first].size == plan.resources[second].size:
                    forms = {first: form, second: form} | forms
                checked[first] += checked[second]
                checked[second] = checked[first] = list(dict.fromkeys(checked[first]))
        for name, resource in plan.resources.items():
            if resource.relocations:
                raise NotSupported("AmberScript cannot put a device address in a buffer", resource.where)
            if name not in forms:
                data = starting_bytes(resource)
                dtype = literals.fitting_type(sorted(checked[name], key=lambda each: each.itemsize), data)
                forms[name] = Form(dtype if is_writable(data, dtype) else unsigned(dtype))
        return forms

    def lines(self) -> Iterator[str]:
        case, plan, buffers = self._case, self._plan, self._buffers
        commands = [
            line for resource in plan.resources.values() for line in buffers.declare_resource(resource)
        ]
        commands += self._commands(case.steps, in_loop=False)
        alarms = (alarm for program in plan.programs.values() for alarm in program.alarms.items())
        for name, meanings in alarms:
            unset = Check(case.where, name, SCALARS["u32"], np.zeros(1, int), np.zeros(1, np.uint32))
            commands += [f"# Otherwise {', or '.join(meanings.splitlines())}.", *buffers.expect(unset)]
        version = max(
            [(1, 3), *(program.modules[0].reflection.version for program in plan.programs.values())]
        )
        yield "#!amber"
        yield from (f"# {line}".rstrip() for line in case.description.splitlines())
        yield f"# Converted from {Path(case.where.file).name!a}. Memory that nothing wrote holds {POISON:#x}."
        yield f"# Run it with: amber -v {vulkan_for(version).removeprefix('vulkan')} FILE"
        yield from (*dict.fromkeys(self._needs.lines(case.where)), "")
        yield from (line for shader in self._shaders.values() for line in shader)
        yield from buffers.declarations
        yield from (_sampler(self._names.of(name), each, case.where) for name, each in plan.samplers.items())
        yield from (line for pipeline in self._pipelines.values() for line in pipeline)
        yield from ("", *commands)

    def _commands(self, steps: Iterable[Step], in_loop: bool) -> list[str]:
        commands: list[str] = []
        for step in steps:
            if not isinstance(step, Expectation):
                self._buffers.forget_copies()
            commands += self._command(step, in_loop)
        return commands

    def _command(self, step: Step, in_loop: bool) -> list[str]:
        buffers = self._buffers
        match step:
            case Dispatch():
                return ["RUN {} {} {} {}".format(self._pipeline(step), *step.groups)]
            case Repeat():
                return self._repeat(step, in_loop)
            case Copy():
                return [self._copy(step)]
            case Write():
                return [self._write(step)]
            case ExpectValues():
                return buffers.expect(Check.of(step))
            case ExpectPixels():
                return buffers.expect(texel_check(step, self._plan.resources[step.resource]))
            case ExpectSimilar():
                return buffers.expect_similar(step)
        raise NotSupported(f"AmberScript has no {type(step).__name__}", step.where)

    def _repeat(self, step: Repeat, in_loop: bool) -> list[str]:
        body = self._commands(step.steps, in_loop=True)
        if not in_loop:
            return [f"REPEAT {step.count}", *(f"  {each}" for each in body), "END"]
        if len(body) * step.count > MAX_UNROLLED:
            raise NotSupported("a REPEAT cannot hold another, and this is too long to write out", step.where)
        return body * step.count

    def _copy(self, step: Copy) -> str:
        def outline(name: str) -> object:
            form = self._buffers.forms[name]
            return self._plan.resources[name].size, form.stride, form.shape and form.shape.extent

        if outline(step.source) != outline(step.target):
            raise NotSupported("AmberScript copies only between resources of one size and shape", step.where)
        return f"COPY {self._names.of(step.source)} TO {self._names.of(step.target)}"

    def _write(self, step: Write) -> str:
        over_zeros, over_ones = (
            np.full(self._plan.resources[step.resource].size, byte, np.uint8) for byte in (0, 255)
        )
        step.content(over_zeros)
        step.content(over_ones)
        if not np.array_equal(over_zeros, over_ones):
            raise NotSupported("AmberScript cannot write to only a part of a buffer", step.where)
        return self._buffers.fill(step.resource, over_zeros, step.where)

    def _pipeline(self, step: Dispatch) -> str:
        program = self._plan.programs[step.pipeline]
        push = (program.push or step.push) if program.push_size else b""
        name = self._names.of((program, push), f"run_{program.modules[0].stage.shader.name}")
        if (program, push) not in self._pipelines:
            body = [
                *self._stage(program.modules[0], step.where),
                *(self._bind(each, step.where) for each in program.bound),
            ]
            if push:
                body.append(
                    f"BIND BUFFER {self._push_buffer(push, program.push_size, step.where)} AS push_constant"
                )
            self._pipelines[program, push] = [
                "",
                f"PIPELINE compute {name}",
                *(f"  {line}" for line in body),
                "END",
            ]
        return name

    def _push_buffer(self, push: bytes | str, size: int, where: Location) -> str:
        if isinstance(push, str):
            return self._names.of(push)
        data = np.frombuffer(push[:size].ljust(size, b"\0"), np.uint8)
        return self._buffers.declare(self._names.of(object(), "push"), Form(SCALARS["u32"]), data, where)

    def _stage(self, module: LinkedStage, where: Location) -> Iterator[str]:
        name, control = self._names.of(module.binary, module.stage.shader.name), module.stage.subgroup
        if module.binary not in self._shaders:
            self._shaders[module.binary] = list(_shader(name, module))
        if any(len(value) != 4 for _, value in module.specialization):
            raise NotSupported("AmberScript specializes only 32-bit constants", where)
        if not module.entry.name.isidentifier():
            raise NotSupported(f"AmberScript cannot name the entry point {module.entry.name!r}", where)
        constants = (
            f"SPECIALIZE {key} AS uint32 {int.from_bytes(value, 'little')}"
            for key, value in module.specialization
        )
        yield " \\\n    ".join([f"ATTACH {name} ENTRY_POINT {module.entry.name}", *constants])
        settings = {"FULLY_POPULATED": control.full and "on", "VARYING_SIZE": control.varying and "on"}
        settings["REQUIRED_SIZE"] = str(control.size or "").upper()
        if any(settings.values()):
            yield from (
                f"SUBGROUP {name}",
                *(f"  {key} {value}" for key, value in settings.items() if value),
                "END",
            )

    def _bind(self, bound: Bound, where: Location) -> str:
        kind, elements, name = bound.descriptor.kind, bound.elements, self._names.of
        array = "_ARRAY" * (len(elements) > 1)
        slot = f"DESCRIPTOR_SET {bound.descriptor.set} BINDING {bound.descriptor.binding}"
        if kind == "sampler":
            return f"BIND SAMPLER{array} {' '.join(name(each.sampler) for each in elements)} {slot}"
        if len({each.sampler for each in elements}) > 1:
            raise NotSupported("in AmberScript the images of an array share one sampler", where)
        words = [f"BIND BUFFER{array}", *(name(each.resource) for each in elements)]
        words.append(f"AS {_ROLES[kind]}{'_dynamic' * bound.dynamic}")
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


def write_amber(case: Case) -> str:
    return "".join(f"{line}\n" for line in _Writer(case).lines())
