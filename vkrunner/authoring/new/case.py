"""Reads a shader, sketches cases for it, and keeps the first that the reference finds defined."""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import spvasm
from spvasm.binary import is_binary
from vkrunner.authoring.new.modules import sketch_module
from vkrunner.authoring.new.sketch import Guess, Sketch
from vkrunner.casefiles.files import decode, read_bytes
from vkrunner.casefiles.yaml.loader import load_draft
from vkrunner.casefiles.yaml.writer.text import Commented, Fields, Lines, dump
from vkrunner.errors import CaseError, Location
from vkrunner.execute.ways import Way
from vkrunner.model.case import Case
from vkrunner.model.languages import LANGUAGES
from vkrunner.model.outcome import Outcome, Status
from vkrunner.model.pipelines import Pipeline, Shader, Stage, StageKind
from vkrunner.model.steps import Capture
from vkrunner.planning.compiled import Target, case_error
from vkrunner.planning.modules import compiler_for

# In the order in which they are tried. Short arrays keep a blessed case short.
_GUESSES = [
    Guess(items, largest, invocations)
    for invocations in (16, 1)
    for largest in (99, 7)
    for items in (1, 4, 16, 128)
]
_FALLBACK = Guess(items=16, largest=99, invocations=16)  # where the reference cannot tell
_SECONDS = 5.0  # for all the guesses together
_MOST_BYTES = 256 << 20  # of a case that is tried; the reference needs several times as much

_STAGES: dict[str, StageKind] = {
    ".vert": "vertex",
    ".frag": "fragment",
    ".tesc": "tessellation_control",
    ".tese": "tessellation_evaluation",
    ".geom": "geometry",
}
_HLSL_ENTRY = re.compile(r"\[\s*numthreads\b[^\]]*\]\s*(?:\[[^\]]*\]+\s*)*void\s+(\w+)", re.IGNORECASE)
_NEWER_TARGETS = ("vulkan1.2", "vulkan1.3")


class NewCase(NamedTuple):
    text: str
    warning: str = ""  # why it cannot be blessed as it is


def new_case(shader_path: Path, case_path: Path, entry: str | None, target_env: str | None) -> NewCase:
    """The case names the shader's file, relative to its own. Raises CaseError or NotSupported."""
    kind, shader = _stage_of(shader_path), _read_shader(shader_path, target_env)
    entry = entry or _hlsl_entry(shader)
    try:
        return _new_case(Stage(kind, shader, entry), shader_path, case_path)
    except CaseError:
        # The shader may need a newer SPIR-V than the default. A binary states its own version.
        for newer in () if target_env or isinstance(shader.source, bytes) else _NEWER_TARGETS:
            with suppress(CaseError):
                return _new_case(
                    Stage(kind, replace(shader, target_env=newer), entry), shader_path, case_path
                )
        raise


def _stage_of(path: Path) -> StageKind:
    """By its suffix, which as for glslang may have `.glsl` after it."""
    return _STAGES.get(Path(path.name.lower().removesuffix(".glsl")).suffix, "compute")


def _hlsl_entry(shader: Shader) -> str | None:
    """Its compilers must be told the function. None stands for `main`."""
    names = _HLSL_ENTRY.findall(str(shader.source)) if shader.language == "hlsl" else []
    return names[0] if names and "main" not in names else None


def _new_case(stage: Stage, shader_path: Path, case_path: Path) -> NewCase:
    fill = _filler(stage)

    def sketched(guess: Guess) -> tuple[Sketch, str]:
        sketch = Sketch(guess)
        try:
            fill(sketch)
        except spvasm.Error as error:
            raise case_error(stage.shader, error) from None
        return sketch, _text(sketch, stage.shader, shader_path, case_path)

    deadline = time.monotonic() + _SECONDS
    tried: set[str] = set()
    has_race = False
    for guess in _GUESSES:
        if has_race and guess.invocations > 1:  # no other size or value would mend it
            continue
        sketch, text = sketched(guess)
        if text in tried:
            continue
        tried.add(text)
        outcome = _try(text, case_path, sketch, max(deadline - time.monotonic(), 0))
        has_race |= "data race" in outcome.message
        if outcome.status == Status.PASS:
            return NewCase(text)
        if outcome.status == Status.ERROR and not outcome.undefined and guess == _GUESSES[0]:
            # The case's own lines mean nothing to the user, since it is not written.
            raise CaseError(
                re.sub(rf"^{re.escape(str(case_path))}:\d+", lambda _: str(shader_path), outcome.message)
            )
        if outcome.status == Status.NOT_SUPPORTED or time.monotonic() > deadline:
            break
    sketch, text = sketched(_FALLBACK)
    outcome = _try(text, case_path, sketch, 1)
    is_hopeless = outcome.status not in (Status.PASS, Status.NOT_SUPPORTED)
    return NewCase(
        text,
        f"with these inputs, {outcome.status} on the reference: {outcome.message}" if is_hopeless else "",
    )


def _read_shader(path: Path, target_env: str | None) -> Shader:
    data = read_bytes(path)
    if is_binary(data):
        return Shader("main", "spirv", data, Location(str(path)))
    for language, row in LANGUAGES.items():
        if path.suffix.lower() in row.suffixes:
            return Shader("main", language, decode(data, path), Location(str(path), 1, 1), target_env)
    suffixes = " ".join(suffix for row in LANGUAGES.values() for suffix in row.suffixes)
    raise CaseError(f"a shader's file is a SPIR-V binary, or ends in one of {suffixes}", Location(str(path)))


def _filler(stage: Stage) -> Callable[[Sketch], None]:
    """What fills a sketch from the shader's interface."""
    if stage.shader.language == "opencl":
        from vkrunner.authoring.new.kernels import sketch_kernel

        return partial(sketch_kernel, stage=stage)
    if stage.shader.language == "tgsi":
        from vkrunner.authoring.new.registers import sketch_program

        return partial(sketch_program, stage=stage)
    where, compile_stage = stage.shader.where, compiler_for(stage.shader.language)
    compiled = compile_stage(stage, Pipeline((stage,), where), Case(where, {}, ()), Target())
    return partial(sketch_module, stage=stage, binary=compiled.binary)


def _try(text: str, path: Path, sketch: Sketch, seconds: float) -> Outcome:
    case = load_draft(text, path).case
    if sum(resource.size for resource in case.resources.values()) > _MOST_BYTES:
        return Outcome(Status.NOT_SUPPORTED)
    case = replace(case, steps=(*case.steps, *(Capture(case.where, name) for name in sketch.results)))
    usual_way = Way(deadline=time.monotonic() + seconds)
    outcome = usual_way.run(case)
    if outcome.status == Status.PASS and outcome.trace:
        for way in usual_way.others(outcome.trace, sizes=(4, 128)):  # the ends of what --bless tries
            if (other := way.run(case)).undefined:
                return other
    return outcome


def _text(sketch: Sketch, shader: Shader, shader_path: Path, case_path: Path) -> str:
    file = os.path.relpath(os.path.realpath(shader_path), os.path.realpath(case_path.parent))
    own = Lines({shader.language: {"file": file}, "target_env": shader.target_env, **sketch.shader})
    printed = " ".join(f"--print {name}" for name in sketch.results[:3]) or "--print NAME"
    name = case_path.name if case_path.name.isprintable() else "CASE"
    advice = (
        "The inputs are seeded, and the sizes are guesses: change them to what shows the bug. Then\n"
        f"  vkrunner run {name} {printed}\n"
        f"shows the results, and\n"
        f"  vkrunner run {name} --bless\n"
        "adds the expectations."
    )
    document: Fields = {
        "description": Commented(advice, f"Runs {shader_path.name}."),
        "shaders": Lines({shader.name: own, **sketch.other_shaders}),
        "structs": Lines(sketch.types.structs) or None,
        **sketch.sections(),
        "steps": sketch.steps,
    }
    return dump(document)
