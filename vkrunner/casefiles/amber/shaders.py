"""SHADER and VIRTUAL_FILE, and the commands that set a shader up within a pipeline."""

import os
from dataclasses import replace
from typing import Literal, get_args

from vkrunner.casefiles.amber.script import Draft, Script, new_name
from vkrunner.casefiles.amber.state import read_switch
from vkrunner.casefiles.amber.types import read_scalar_type
from vkrunner.casefiles.common.line import Line
from vkrunner.casefiles.common.shaders import decode_hex, passthrough
from vkrunner.casefiles.files import read_bytes, read_text
from vkrunner.errors import Location
from vkrunner.model.pipelines import Shader, Stage, StageKind
from vkrunner.model.rays import RAY_STAGES

_STAGES: dict[str, StageKind] = {kind: kind for kind in get_args(StageKind)}
_LANGUAGES: dict[str, str] = {
    "GLSL": "glsl",
    "HLSL": "hlsl",
    "SPIRV-ASM": "spirv",
    "SPIRV-HEX": "spirv",
    "SPIRV-BIN": "spirv",
    "OPENCL-C": "opencl",
}
_SUBGROUP_LIMITS: dict[str, Literal["min", "max"]] = {"MIN": "min", "MAX": "max"}


def declare_file(script: Script, line: Line) -> None:
    name = new_name(line, "virtual file", script.files)
    where = script.source.where
    script.files[name], script.file_starts[name] = script.source.text(line), where


def declare_shader(script: Script, line: Line) -> None:
    kind = None if line.accept("multi") else line.lookup("shader type", _STAGES)
    name = new_name(line, "shader", script.shaders)
    form = line.choice("shader format", (*_LANGUAGES, "PASSTHROUGH"))
    if form == "PASSTHROUGH":
        if kind != "vertex":
            line.fail("only a vertex shader can be PASSTHROUGH")
        script.shaders[name] = passthrough(name, line.where)
        return
    target_env = line.word("a target environment") if line.accept("TARGET_ENV") else script.target_env
    virtual_file = line.choice("virtual file", script.files) if line.accept("VIRTUAL_FILE") else ""
    source, where = _read_source(script, line, form, virtual_file)
    if form == "SPIRV-HEX" and isinstance(source, str):
        source = decode_hex(source, 1, where)
    # A binary says its own version, and the OpenCL C compiler knows what its kernels need.
    is_bound_by_env = form in ("GLSL", "HLSL", "SPIRV-ASM")
    shader = Shader(name, _LANGUAGES[form], source, where, target_env if is_bound_by_env else None)
    script.shaders[name] = replace(shader, includes=_seen_from(virtual_file, script.files), stage=kind)


def _seen_from(virtual_file: str, files: dict[str, str]) -> dict[str, str]:
    """The virtual files, also under their paths from the folder of the one that is the shader."""
    folder = os.path.dirname(virtual_file)
    return files | {os.path.relpath(name, folder): text for name, text in files.items()} if folder else files


def _read_source(script: Script, line: Line, form: str, virtual_file: str) -> tuple[str | bytes, Location]:
    if virtual_file and form != "SPIRV-BIN":
        return script.files[virtual_file], script.file_starts[virtual_file]
    if line.accept("FILE"):
        path = script.folder / line.word("a file name")
        read = read_bytes if form == "SPIRV-BIN" else read_text
        return read(path, where=line.where), Location(str(path), 1)
    if form == "SPIRV-BIN":
        line.fail("a SPIRV-BIN shader needs a FILE")
    where = script.source.where
    return script.source.text(line), where


def attach(script: Script, draft: Draft, line: Line) -> None:
    shader = line.lookup("shader", script.shaders)
    kind = line.lookup("shader type", _STAGES) if line.accept("TYPE") else shader.stage
    if kind is None:
        line.fail("a multi shader needs a TYPE and an ENTRY_POINT")
    if draft.kind != ("compute" if kind == "compute" else "raytracing" if kind in RAY_STAGES else "graphics"):
        line.fail(f"a {kind} shader does not belong in a {draft.kind} pipeline")
    key = draft.stage_key(Stage(kind, shader))
    # In a derived pipeline the new shader takes the old one's place, with its settings.
    stage = replace(draft.stages.get(key, Stage(kind, shader)), shader=shader)
    if line.accept("ENTRY_POINT"):
        stage = replace(stage, entry=line.word("the entry point's name"))
    constants = dict(stage.specialization)
    while line.accept("SPECIALIZE"):
        number = line.integer("the constant's id")
        line.expect("AS")
        constants[number] = line.scalar(read_scalar_type(line)).tobytes()
    draft.stages[key] = replace(stage, specialization=constants)


def _read_attached(script: Script, draft: Draft, line: Line) -> list[Stage]:
    shader = line.lookup("shader", script.shaders)
    stages = [stage for stage in draft.stages.values() if stage.shader is shader]
    if not stages:
        line.fail(f"{shader.name} is not attached to this pipeline")
    return stages


def _read_flags(script: Script, line: Line) -> tuple[str, ...]:
    return tuple(setting.word("an option") for setting in script.source.settings(line))


def set_optimizations(script: Script, draft: Draft, line: Line) -> None:
    stages, flags = _read_attached(script, draft, line), _read_flags(script, line)
    draft.stages.update((draft.stage_key(stage), replace(stage, optimizations=flags)) for stage in stages)


def set_compile_options(script: Script, draft: Draft, line: Line) -> None:
    stage = _read_attached(script, draft, line)[0]
    if stage.shader.language != "opencl":
        line.fail("only an OPENCL-C shader takes COMPILE_OPTIONS")
    draft.stages[draft.stage_key(stage)] = replace(stage, compile_options=_read_flags(script, line))


def set_subgroup(script: Script, draft: Draft, line: Line) -> None:
    stages = _read_attached(script, draft, line)
    control = stages[0].subgroup
    for setting in script.source.settings(line):
        key = setting.choice("subgroup setting", ("FULLY_POPULATED", "VARYING_SIZE", "REQUIRED_SIZE"))
        if key == "FULLY_POPULATED":
            control = replace(control, full=read_switch(setting))
        elif key == "VARYING_SIZE":
            control = replace(control, varying=read_switch(setting))
        else:
            sizes = [str(1 << power) for power in range(8)]
            size = setting.choice("subgroup size", [*sizes, *_SUBGROUP_LIMITS])
            control = replace(control, size=_SUBGROUP_LIMITS.get(size) or int(size))
    draft.stages.update((draft.stage_key(stage), replace(stage, subgroup=control)) for stage in stages)
