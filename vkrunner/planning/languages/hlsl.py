"""HLSL, through DXC where it is installed, or else through glslang."""

import re
from functools import lru_cache

from spvasm import grammar
from spvasm.ir import ModuleScan
from vkrunner.errors import CaseError, NotSupported
from vkrunner.model.case import Case
from vkrunner.model.pipelines import Pipeline, Stage
from vkrunner.model.tools import TOOLS
from vkrunner.planning import glslang, sources
from vkrunner.planning.compiled import CompiledStage, Target
from vkrunner.planning.sources import Compilation, Job
from vkrunner.planning.tools import ToolProgram, Tools

# By stage. Those of ray tracing are compiled as libraries.
_PROFILES = {
    "compute": "cs",
    "vertex": "vs",
    "tessellation_control": "hs",
    "tessellation_evaluation": "ds",
    "geometry": "gs",
    "fragment": "ps",
    "task": "as",
    "mesh": "ms",
}
_BREAKDOWN = re.compile("internal error|died of signal")
_SHADER_MODEL = "6_6"
_GLSLANG_STAGES = _PROFILES.keys() - {"task", "mesh"}


def compile_stage(stage: Stage, pipeline: Pipeline, case: Case, target: Target) -> CompiledStage:
    job = sources.make_job(stage, target)._replace(entry=stage.entry or "main")
    tools = target.tools
    if dxc := _find_dxc(tools):
        binary, log = _run_dxc(dxc, job)
    elif stage.kind in _GLSLANG_STAGES and glslang.is_installed(tools):
        binary, log = glslang.compile_job(job, tools)
    else:
        raise NotSupported(f"an HLSL {stage.kind} shader needs a compiler: {TOOLS['dxc'].remedy}")
    # glslang only warns, and then writes a module that does nothing.
    if "Entry point not found" in log:
        raise CaseError(f"shader '{stage.shader.name}' has no function '{job.entry}'", pipeline.where)
    is_stand_in = not dxc and "glslang" not in tools.named
    if binary is None and is_stand_in and _BREAKDOWN.search(log):
        raise NotSupported(f"glslang cannot compile this HLSL: {TOOLS['dxc'].remedy}", pipeline.where)
    if binary is None:
        raise sources.first_error(stage.shader, log, "dxc" if dxc else "glslang")
    if is_stand_in and job.spirv_minor >= 4 and _has_buffer_block(binary):
        raise NotSupported("this glslang is too old to compile HLSL's buffers for SPIR-V 1.4 or later")
    return CompiledStage(binary, job.entry)


def _has_buffer_block(binary: bytes) -> bool:
    decorations = (each.operands[1] for each in ModuleScan(binary).declarations if each.op == "OpDecorate")
    return grammar.enumerant("Decoration", "BufferBlock") in decorations


def _find_dxc(tools: Tools) -> ToolProgram | None:
    """A glslang that the user names is what they want to test, so it comes before an installed DXC."""
    return None if tools.named.keys() & {"glslang", "dxc"} == {"glslang"} else tools.find("dxc")


@lru_cache(64)
def _run_dxc(program: ToolProgram, job: Job) -> Compilation:
    environment = "vulkan1.1spirv1.4" if job.spirv_minor == 4 else f"vulkan1.{job.vulkan_minor}"
    arguments = ["-spirv", f"-fspv-target-env={environment}", "-enable-16bit-types"]
    arguments += ["-T", f"{_PROFILES.get(job.stage, 'lib')}_{_SHADER_MODEL}", "-E", job.entry or "main"]
    if job.with_lines:
        arguments.append("-fspv-debug=line")
    return sources.compile_files(program, job, arguments, output_option="-Fo")
