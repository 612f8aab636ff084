"""TGSI: translates one stage of a pipeline for what is bound to it and for the stages beside it."""

import os
from typing import NamedTuple
from weakref import WeakKeyDictionary

import spvasm
from spvasm import tgsi
from spvasm.emit.float_controls import FloatControls
from vkrunner.errors import CaseError
from vkrunner.model.case import Case
from vkrunner.model.includes import find_sources
from vkrunner.model.pipelines import Pipeline, Shader, Stage
from vkrunner.planning.compiled import CompiledStage, Target, case_error
from vkrunner.planning.environments import spirv_version
from vkrunner.planning.languages.tgsi_registers import BoundRegisters

_HEADERS = {
    "compute": "COMP",
    "vertex": "VERT",
    "tessellation_control": "TESS_CTRL",
    "tessellation_evaluation": "TESS_EVAL",
    "geometry": "GEOM",
    "fragment": "FRAG",
}


class _Parsed(NamedTuple):
    texts: tuple[str, ...]  # of the source and all that it includes, which may change on disk
    program: tgsi.Program
    translations: dict[tuple[object, ...], tgsi.Translation]  # by their options


_cache: WeakKeyDictionary[Shader, _Parsed] = WeakKeyDictionary()


def compile_stage(stage: Stage, pipeline: Pipeline, case: Case, target: Target) -> CompiledStage:
    parsed = {each.kind: _parse(each, pipeline) for each in pipeline.stages if each.shader.language == "tgsi"}
    programs: dict[str, tgsi.Program] = {kind: each.program for kind, each in parsed.items()}
    registers = BoundRegisters(stage.kind, programs, pipeline, case)
    options = _options(stage, pipeline, registers, target)
    link = None
    if pipeline.graphics:
        from vkrunner.planning.languages.tgsi_linking import Link

        link = Link(stage, programs, pipeline, case, target)
    try:
        translation = _translate(parsed[stage.kind], link.complete(options) if link else options)
        if link:
            link.check_inputs(translation)
    except spvasm.Error as error:
        if error.line is None:  # about the options, which the step gave
            raise CaseError(error.message, pipeline.where) from None
        raise case_error(stage.shader, error) from None
    return registers.compiled(translation)


def _parse(stage: Stage, pipeline: Pipeline) -> _Parsed:
    shader = stage.shader
    if not isinstance(shader.source, str):
        raise CaseError("TGSI must be text", pipeline.where)
    texts = tuple(source.text for source in find_sources(shader).values())
    parsed = _cache.get(shader)
    if parsed is None or parsed.texts != texts:
        folder = os.path.dirname(shader.where.file)
        try:
            program = tgsi.parse(shader.source, shader.defines, shader.includes, [folder])
        except spvasm.Error as error:
            raise case_error(shader, error) from None
        parsed = _cache[shader] = _Parsed(texts, program, {})
    header = parsed.program.stage
    if header != _HEADERS.get(stage.kind):
        message = f"shader '{shader.name}' is a {header} program, so it cannot be the {stage.kind} stage"
        raise CaseError(message, pipeline.where)
    return parsed


def _options(stage: Stage, pipeline: Pipeline, registers: BoundRegisters, target: Target) -> tgsi.Options:
    shader, entry = stage.shader, stage.entry or "0"
    if not (entry.isascii() and entry.isdigit() and len(entry) < 10):
        message = f"the entry of a TGSI program is the index of an instruction, not '{entry}'"
        raise CaseError(message, pipeline.where)
    block = pipeline.block or registers.program.block or (1, 1, 1)
    return tgsi.Options(
        entry=int(entry),
        block=block if stage.kind == "compute" else None,
        local_memory=shader.local_memory,
        private_memory=shader.private_memory,
        work_dim=pipeline.work_dim,
        lockstep=shader.lockstep,
        surfaces=registers.surfaces(),
        global_buffers=registers.global_buffers(),
        buffer_sizes=registers.buffer_sizes(),
        bound=frozenset(registers.bound),
        version=spirv_version(shader),
        float_controls=FloatControls.of_device(target.supported),
        literal=target.literal,
    )


def _translate(parsed: _Parsed, options: tgsi.Options) -> tgsi.Translation:
    key = tuple(tuple(option.items()) if isinstance(option, dict) else option for option in options)
    if key not in parsed.translations:
        parsed.translations[key] = tgsi.translate(parsed.program, options)
    return parsed.translations[key]
