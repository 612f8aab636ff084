"""Slang, through slangc."""

import re
from functools import lru_cache

from vkrunner.errors import NotSupported
from vkrunner.model.case import Case
from vkrunner.model.pipelines import Pipeline, Stage
from vkrunner.model.tools import TOOLS
from vkrunner.planning import sources
from vkrunner.planning.compiled import CompiledStage, Target
from vkrunner.planning.sources import Compilation, Job
from vkrunner.planning.tools import ToolProgram

# The stages that slangc names otherwise, apart from leaving out the underscore.
_STAGES = {"tessellation_control": "hull", "tessellation_evaluation": "domain", "task": "amplification"}
_MARKED_ENTRY_POINT = re.compile(r"\[\s*shader\s*\(")


def compile_stage(stage: Stage, pipeline: Pipeline, case: Case, target: Target) -> CompiledStage:
    slangc = target.tools.find("slangc")
    if slangc is None:
        raise NotSupported(f"a Slang shader needs slangc: {TOOLS['slangc'].remedy}")
    job = sources.make_job(stage, target)
    # Told of no entry point, slangc compiles all that are marked, and linking then takes the stage's own.
    is_marked = _MARKED_ENTRY_POINT.search(job.source)
    binary, log = _run_slangc(slangc, job._replace(entry=stage.entry or (None if is_marked else "main")))
    if binary is None:
        raise sources.first_error(stage.shader, log, "slangc")
    return CompiledStage(binary, stage.entry)


@lru_cache(64)
def _run_slangc(program: ToolProgram, job: Job) -> Compilation:
    # slangc leaves optimizing to a library that its Python package lacks. A case can give `optimize`.
    arguments = ["-target", "spirv", "-profile", f"spirv_1_{job.spirv_minor}"]
    arguments += ["-O0", "-fvk-use-entrypoint-name"]
    if job.entry:
        arguments += ["-entry", job.entry, "-stage", _STAGES.get(job.stage, job.stage.replace("_", ""))]
    if job.with_lines:
        arguments.append("-g1")
    return sources.compile_files(program, job, arguments, output_option="-o")
