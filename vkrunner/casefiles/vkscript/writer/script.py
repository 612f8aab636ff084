"""A case's sections and commands. TGSI, OpenCL C, HLSL and Slang go as the SPIR-V that they become."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

import spvasm
from vkrunner.casefiles.common import literals
from vkrunner.casefiles.common.coverage import BASIC_COVERAGE, check_coverage
from vkrunner.casefiles.export.checks import alarm_commands, checks_of, with_failing_starts
from vkrunner.casefiles.export.compiled import (
    MAX_UNROLLED,
    AnyDevice,
    checked_script,
    heading,
    own_text,
    vulkan_version,
)
from vkrunner.casefiles.export.vertices import changing_resources, with_fixed_vertices
from vkrunner.casefiles.vkscript.loader import load_vkscript
from vkrunner.casefiles.vkscript.writer.buffers import Buffers, push_command
from vkrunner.casefiles.vkscript.writer.draws import Draws
from vkrunner.casefiles.vkscript.writer.needs import declarations
from vkrunner.errors import Location, NotSupported
from vkrunner.model import matrices
from vkrunner.model.case import Case
from vkrunner.model.memory import initial_bytes
from vkrunner.model.program import LinkedPipeline, LinkedStage
from vkrunner.model.steps import (
    Capture,
    Clear,
    Copy,
    Dispatch,
    Draw,
    ExpectPixels,
    ExpectValues,
    Repeat,
    Step,
    Write,
)
from vkrunner.planning.specialized import with_defaults


def write_vkscript(case: Case) -> str:
    check_coverage(case, BASIC_COVERAGE, "VkScript")
    return checked_script(_Writer(with_fixed_vertices(case)).lines(), load_vkscript, ".vk_shader_test", case)


def _specialized(module: LinkedStage) -> bytes:
    return (
        with_defaults(module.binary, dict(module.specialization)) if module.specialization else module.binary
    )


def _shader_section(module: LinkedStage, vulkan: str) -> Iterator[str]:
    """VkRunner compiles and assembles text for the version of Vulkan that the script asks for."""
    head, binary = f"{module.stage.kind.replace('_', ' ')} shader", _specialized(module)
    text = None if module.specialization else own_text(module)
    if text and module.stage.shader.language == "glsl":
        yield f"[{head}]"
    else:
        text = text or spvasm.disassemble(binary, header=False)
        if module.reflection.version != spvasm.target_version(vulkan) or "\\\n" in text:
            words = [f"{word:08x}" for word in np.frombuffer(binary, np.uint32).tolist()]
            yield from (f"[{head} binary]", *literals.rows(words, " "), "")
            return
        yield f"[{head} spirv]"
    yield from (re.sub(r"^\[", " [", text.rstrip(), flags=re.MULTILINE), "")  # `[` would start a section


class _Writer:
    def __init__(self, case: Case) -> None:
        self._case, self._device = case, AnyDevice()
        self._plan = with_failing_starts(self._device.plan(case))
        self._buffers, self._draws = Buffers(self._plan), Draws(case)
        self._modules: dict[str, LinkedStage] = {}
        self._entries: dict[str, str] = {}
        for program in self._plan.programs.values():
            for module in program.modules:
                if _specialized(self._modules.setdefault(module.stage.kind, module)) != _specialized(module):
                    raise NotSupported("VkScript has one shader for each stage", program.pipeline.where)

    def lines(self) -> Iterator[str]:
        case, plan = self._case, self._plan
        commands = self._commands(case.steps)
        commands += alarm_commands(plan, self._buffers.probe)
        version = vulkan_version(case, plan)
        requirements = [
            *filter(matrices.is_requirement, case.requires),
            *self._device.lines(lambda name: declarations(name, version), "VkRunner", case.where),
            *self._subgroup_size(),
            *self._draws.requirements(),
        ]
        yield from (*heading(case), "", "[require]", f"vulkan {version}", *dict.fromkeys(requirements), "")
        for module in self._modules.values():
            yield from _shader_section(module, f"vulkan{version}")
        yield from (*self._draws.sections(), "[test]", *self._buffers.declarations(), "", *commands)

    def _subgroup_size(self) -> list[str]:
        stages = [module.stage for program in self._plan.programs.values() for module in program.modules]
        sizes = {stage.subgroup.size for stage in stages if stage.kind == "compute"}
        for stage in stages:
            control = stage.subgroup
            has_other_controls = control.full or control.varying or isinstance(control.size, str)
            if has_other_controls or len(sizes) > 1 or (control.size and stage.kind != "compute"):
                raise NotSupported(
                    "VkScript can only give its compute shader one subgroup size", stage.shader.where
                )
        return [f"subgroup_size {size}" for size in sizes if size]

    def _commands(self, steps: Iterable[Step]) -> list[str]:
        return [command for step in steps for command in self._command(step)]

    def _command(self, step: Step) -> Iterable[str]:
        match step:
            case Dispatch() | Draw():
                return self._launch(step, self._plan.programs[step.pipeline])
            case Repeat():
                # The first round leaves the state that every later round starts from.
                first = self._commands(step.steps)
                later = self._commands(step.steps) if step.count > 1 else []
                if len(later) * step.count > MAX_UNROLLED:
                    raise NotSupported("VkScript has no loop, and this is too long to write out", step.where)
                return first + later * (step.count - 1)
            case Clear():
                self._draws.clear(step)
                return []
            case Write():
                return self._buffers.write(step)
            case ExpectValues():
                return [line for check in checks_of(step) for line in self._buffers.probe(check)]
            case ExpectPixels():
                return self._draws.probe(step)
            case Capture():
                return []
        what = "copy" if isinstance(step, Copy) else "compare two resources"
        raise NotSupported(f"VkScript cannot {what}", step.where)

    def _launch(self, step: Dispatch | Draw, program: LinkedPipeline) -> Iterator[str]:
        kinds = {module.stage.kind for module in program.modules}
        if isinstance(step, Draw) and kinds != self._modules.keys() - {"compute"}:
            raise NotSupported("in VkScript every draw has the same stages", step.where)
        for stage, name in ((module.stage.kind, module.entry.name) for module in program.modules):
            if self._entries.get(stage, "main") != name:
                yield f"{stage.replace('_', ' ')} entrypoint {name}"
            self._entries[stage] = name
        yield from self._buffers.before_launch(program)
        if program.push_size:  # VkRunner forgets push constants at a probe, so each launch gives its own.
            push = self._push_bytes(program.push or step.push, step.where)[: program.push_size]
            yield push_command(push.ljust(program.push_size, b"\0"), step.where)
        if isinstance(step, Draw):
            yield from self._draws.draw(step, program)
        else:
            yield "compute {} {} {}".format(*step.groups)

    def _push_bytes(self, push: bytes | str, where: Location) -> bytes:
        if isinstance(push, bytes):
            return push
        if push in changing_resources(self._case):
            raise NotSupported(f"in VkScript push constants are numbers, and {push} may change", where)
        return initial_bytes(self._plan.resources[push]).tobytes()
