"""Fits a case to its shaders again, after a pass has removed some of what they declare."""

from dataclasses import replace

import spvasm
from spvasm import tgsi
from vkrunner.model.case import Case
from vkrunner.model.languages import LANGUAGES
from vkrunner.model.pipelines import Pipeline, Shader
from vkrunner.model.settings import Settings
from vkrunner.planning.compiled import Target, case_error
from vkrunner.planning.modules import compiler_for, reflect
from vkrunner.planning.tools import Tools
from vkrunner.triage.reduce.edits import with_pipelines


def fitted(case: Case, settings: Settings) -> Case:
    """Without the bindings and specialization that its shaders no longer declare. Raises CaseError."""
    target = Target(tools=Tools(settings.tools))
    return with_pipelines(case, lambda pipeline: _fitted(case, pipeline, target))


def _fitted(case: Case, pipeline: Pipeline, target: Target) -> Pipeline:
    [stage] = pipeline.stages
    if stage.shader.language == "tgsi":
        return _fitted_registers(pipeline, stage.shader)
    if LANGUAGES[stage.shader.language].takes_arguments:
        return pipeline
    binary = compiler_for(stage.shader.language)(stage, pipeline, case, target).binary
    reflection = reflect(stage, binary)
    slots = {each.slot for each in reflection.descriptors}
    values = {id_: value for id_, value in stage.specialization.items() if id_ in reflection.specialization}
    kept = {slot: each for slot, each in pipeline.bindings.items() if slot in slots}
    return replace(pipeline, stages=(replace(stage, specialization=values),), bindings=kept)


def _fitted_registers(pipeline: Pipeline, shader: Shader) -> Pipeline:
    try:
        registers = tgsi.parse(str(shader.source), shader.defines, shader.includes).bindable()
    except spvasm.Error as error:
        raise case_error(shader, error) from None
    return replace(
        pipeline, arguments={key: each for key, each in pipeline.arguments.items() if key in registers}
    )
