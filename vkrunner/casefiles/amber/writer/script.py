"""A case's shaders, pipelines and commands. A language that Amber lacks goes as SPIR-V."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

import spvasm
from vkrunner.casefiles.amber.loader import load_amber
from vkrunner.casefiles.amber.writer import draws, rays
from vkrunner.casefiles.amber.writer.buffers import Buffers, Form, is_writable, starting_bytes
from vkrunner.casefiles.amber.writer.needs import REFUSED_BY_PROGRAM, declarations
from vkrunner.casefiles.amber.writer.targets import Targets
from vkrunner.casefiles.amber.writer.texels import texel_check
from vkrunner.casefiles.common import literals
from vkrunner.casefiles.common.coverage import check_coverage
from vkrunner.casefiles.common.drawing import Grid
from vkrunner.casefiles.common.names import Names
from vkrunner.casefiles.common.spelling import AMBER_DESCRIPTORS
from vkrunner.casefiles.export.checks import alarm_checks, checks_of, with_failing_starts
from vkrunner.casefiles.export.colors import ColorBox, color_boxes, is_bytes
from vkrunner.casefiles.export.compiled import AnyDevice, checked_script, heading, own_text, with_defaults
from vkrunner.casefiles.export.vertices import grid_of, with_fixed_vertices
from vkrunner.data.scalars import SCALARS, DType, unsigned
from vkrunner.errors import Location, NotSupported
from vkrunner.model.case import Case
from vkrunner.model.program import Bound, LinkedStage
from vkrunner.model.rays import RAY_STAGES
from vkrunner.model.resources import Resource, Sampler
from vkrunner.model.steps import (
    Clear,
    Copy,
    Dispatch,
    Draw,
    Expectation,
    ExpectPixels,
    ExpectSimilar,
    ExpectValues,
    Repeat,
    Step,
    Write,
)
from vkrunner.planning.environments import vulkan_for
from vkrunner.registry.lookup import enumerant_name

MAX_UNROLLED = 1 << 20  # commands; AmberScript's REPEAT does not nest

# AmberScript's keywords are all capitals.
_RESERVED = r"[A-Z0-9_]{2,}|_.*|(?i:nan)|framebuffer"
_FEW_PROBES = 64  # read better than a list of bytes
_ROLES = {ours: theirs for theirs, ours in AMBER_DESCRIPTORS.items()}


def write_amber(case: Case) -> str:
    check_coverage(case, rays.COVERAGE, "AmberScript")
    return checked_script(_Writer(with_fixed_vertices(case)).lines(), load_amber, ".amber", case)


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


def _with_32_bit_constants(module: LinkedStage) -> LinkedStage:
    """Amber specializes no others, so those become the defaults of a changed module."""
    others = {number: data for number, data in module.specialization if len(data) != 4}
    if not others:
        return module
    binary = with_defaults(module.binary, others)
    stage = replace(module.stage, shader=replace(module.stage.shader, language="spirv", source=binary))
    kept = tuple((number, data) for number, data in module.specialization if number not in others)
    return module._replace(stage=stage, binary=binary, specialization=kept)


def _sampler(name: str, sampler: Sampler, where: Location) -> str:
    if max(sampler.min_filter, sampler.mag_filter) > 1:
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
        self._case, self._names, self._device = case, Names(_RESERVED), AnyDevice()
        self._plan = with_failing_starts(self._device.plan(case))
        self._targets = Targets(self._plan, self._names)
        self._buffers = Buffers(self._names, dict(self._plan.resources), self._choose_forms())
        self._shaders: dict[str, list[str]] = {}
        self._pipelines: dict[str, list[str]] = {}
        self._rays = rays.RayWriter(self._names)

    def _fixed_forms(self) -> dict[str, Form]:
        """Texels keep their format, and indices their type."""
        plan, forms = self._plan, {}
        as_images = set(self._targets.images)
        as_images |= {
            step.resource for step in plan.steps if isinstance(step, ExpectPixels) and self._probes(step)
        }
        as_texels: set[str] = set()
        for bound in (bound for program in plan.programs.values() for bound in program.bound):
            names = {binding.resource or "" for binding in bound.elements if bound.descriptor.image}
            (as_texels if "texel" in bound.descriptor.kind else as_images).update(names)
        for name, resource in plan.resources.items():
            if resource.format and name in as_images | as_texels:
                forms[name] = Form.of_texels(
                    resource.format, resource.shape if name in as_images else None, resource.where
                )
        for step in plan.steps:
            if isinstance(step, Draw) and step.indexed and (graphics := step.pipeline.graphics):
                forms[graphics.indices or ""] = Form(SCALARS[f"u{8 * graphics.index_bytes}"])
        return forms

    def _probes(self, step: ExpectPixels) -> list[ColorBox] | None:
        """The boxes of a check that is best written as Amber's probes of colours."""
        shape = self._plan.resources[step.resource].shape
        if shape is None or shape.dimensions != 2 or not is_bytes(shape.format):
            return None
        boxes = color_boxes(step, shape.format)
        is_partial = step.mask or step.channels != shape.format.channels
        is_drawn = step.resource in self._targets.images
        return boxes if boxes and (len(boxes) <= _FEW_PROBES or is_partial or is_drawn) else None

    def _choose_forms(self) -> dict[str, Form]:
        """A buffer whose form is not fixed takes the narrowest type that it is checked as."""
        plan, forms = self._plan, self._fixed_forms()
        checked: dict[str, list[DType]] = defaultdict(list)
        for step in plan.steps:
            if isinstance(step, ExpectValues | ExpectSimilar):
                checked[step.resource].append(step.view.dtype)
            elif isinstance(step, ExpectPixels) and step.resource not in forms:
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
            if name not in forms:
                data = starting_bytes(resource)
                declared = (
                    [part.view.dtype for part in resource.element.parts[:1]] if resource.element else []
                )
                preferred = sorted(checked[name], key=lambda each: each.itemsize) or declared
                dtype = literals.fitting_type(preferred or [literals.likely_type(data)], data)
                forms[name] = Form(dtype if is_writable(data, dtype) else unsigned(dtype))
        return forms

    def lines(self) -> Iterator[str]:
        case, plan, buffers = self._case, self._plan, self._buffers
        commands = self._commands(case.steps, in_loop=False)
        commands += (
            line for comment, check in alarm_checks(plan) for line in (comment, *buffers.expect(check))
        )
        made_for_commands, buffers.declarations = buffers.declarations, []
        # Amber makes the vertices of its rectangles itself.
        needed = (
            each
            for name, each in plan.resources.items()
            if not isinstance(each.content, Grid) or name in self._names
        )
        commands[:0] = [line for resource in needed for line in self._declare(resource)]
        modules = (module for program in plan.programs.values() for module in program.modules)
        version = max([(1, 3), *(module.reflection.version for module in modules)])
        yield from ("#!amber", *heading(case))
        yield f"# Run it with: amber -v {vulkan_for(version).removeprefix('vulkan')} FILE"
        needs = self._device.lines(declarations, "the amber program", case.where, REFUSED_BY_PROGRAM)
        traces_rays = any(pipeline.rays for pipeline in plan.programs)
        yield from dict.fromkeys([*(rays.REQUIREMENTS if traces_rays else ()), *needs])
        yield ""
        yield from (line for shader in self._shaders.values() for line in shader)
        yield from (*buffers.declarations, *made_for_commands)
        yield from (_sampler(self._names.of(name), each, case.where) for name, each in plan.samplers.items())
        yield from (line for pipeline in self._pipelines.values() for line in pipeline)
        yield from (*self._rays.lines(), *self._targets.lines(), "", *commands)

    def _declare(self, resource: Resource) -> Iterable[str]:
        """Returns the commands that give it its first contents, if the declaration cannot."""
        commands = self._targets.start_without_data(resource)
        if commands is None:
            return self._buffers.declare_resource(resource)
        self._buffers.declarations.append(self._targets.declaration(resource))
        return commands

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
            case Dispatch() if step.pipeline.rays:
                return ["RUN {} {} {} {}".format(self._ray_pipeline(step), *step.groups)]
            case Dispatch():
                return ["RUN {} {} {} {}".format(self._pipeline(step), *step.groups)]
            case Draw():
                return [self._draw(step)]
            case Clear():
                return self._targets.clear(step) or [self._fill(step)]
            case Repeat():
                return self._repeat(step, in_loop)
            case Copy():
                return [self._copy(step)]
            case Write():
                return [self._write(step)]
            case ExpectValues():
                return [line for check in checks_of(step) for line in buffers.expect(check)]
            case ExpectPixels() if boxes := self._probes(step):
                return [
                    line for box in boxes for line in draws.probe_commands(self._names.of(step.resource), box)
                ]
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
        resource = self._plan.resources[step.resource]
        pieces = literals.written_pieces(step.content, resource)
        if [len(piece.data) for piece in pieces] != [resource.size]:
            raise NotSupported("AmberScript cannot write to only a part of a buffer", step.where)
        return self._buffers.fill(step.resource, pieces[0].data, step.where)

    def _fill(self, step: Clear) -> str:
        shape = self._plan.resources[step.target.resource].shape
        assert shape is not None
        if shape.samples > 1:
            raise NotSupported("AmberScript clears a multisampled image only to 255ths", step.where)
        literals.check_size(shape.size, step.where)
        return self._buffers.fill(
            step.target.resource, np.tile(draws.cleared_texel(step, shape.format), shape.texels), step.where
        )

    def _draw(self, step: Draw) -> str:
        graphics = step.pipeline.graphics
        assert graphics is not None
        lines = list(draws.pipeline_lines(graphics, self._names.of, step.where))
        grid = grid_of(step, self._plan.resources)
        command = draws.grid_command(grid, graphics) if grid else None
        if command is None:
            command = draws.array_command(step, graphics)
            lines += draws.vertex_lines(step, graphics, self._names.of)
        return f"RUN {self._pipeline(step, lines)} {command}"

    def _pipeline(self, step: Dispatch | Draw, graphics_lines: Sequence[str] = ()) -> str:
        program = self._plan.programs[step.pipeline]
        body = [line for module in program.modules for line in self._stage(module, step.where)]
        body += (*graphics_lines, *(self._bind(each, step.where) for each in program.bound))
        push = (program.push or step.push) if program.push_size else b""
        name = self._names.of((*body, push), f"run_{program.modules[-1].stage.shader.name}")
        if name not in self._pipelines:
            if push:
                body.append(
                    f"BIND BUFFER {self._push_buffer(push, program.push_size, step.where)} AS push_constant"
                )
            kind = "graphics" if isinstance(step, Draw) else "compute"
            self._pipelines[name] = ["", f"PIPELINE {kind} {name}", *(f"  {line}" for line in body), "END"]
        return name

    def _ray_pipeline(self, step: Dispatch) -> str:
        program = self._plan.programs[step.pipeline]
        stages = [
            (self._declare_shader(each), list(self._stage(each, step.where))) for each in program.modules
        ]
        bindings = [
            self._rays.bind(each, step.where) if each.elements[0].scene else self._bind(each, step.where)
            for each in program.bound
        ]
        if program.push_size:
            buffer = self._push_buffer(step.push, program.push_size, step.where)
            bindings.append(f"BIND BUFFER {buffer} AS push_constant")
        return self._rays.pipeline(program, stages, bindings)

    def _push_buffer(self, push: bytes | str, size: int, where: Location) -> str:
        if isinstance(push, str):
            return self._names.of(push)
        data = np.frombuffer(push[:size].ljust(size, b"\0"), np.uint8)
        return self._buffers.declare(self._names.of(object(), "push"), Form(SCALARS["u32"]), data, where)

    def _declare_shader(self, module: LinkedStage) -> str:
        module = _with_32_bit_constants(module)
        # A ray-tracing pipeline may have one module several times, and tells its shaders apart by name.
        use = (module.entry.name, module.specialization) if module.stage.kind in RAY_STAGES else None
        name = self._names.of((module.binary, module.stage.kind, use), module.stage.shader.name)
        if name not in self._shaders:
            self._shaders[name] = list(_shader(name, module))
        return name

    def _stage(self, module: LinkedStage, where: Location) -> Iterator[str]:
        name, control = self._declare_shader(module), module.stage.subgroup
        module = _with_32_bit_constants(module)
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
        if kind == "acceleration_structure":
            raise NotSupported("Amber binds an acceleration structure only to a ray-tracing pipeline", where)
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
