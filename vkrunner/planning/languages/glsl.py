"""GLSL, through glslang."""

import re

from spvasm.errors import suggestion
from vkrunner.errors import CaseError, Location, NotSupported
from vkrunner.model.case import Case
from vkrunner.model.pipelines import Pipeline, Shader, Stage
from vkrunner.model.places import locate
from vkrunner.planning import glslang, sources
from vkrunner.planning.compiled import CompiledStage, Target
from vkrunner.registry import lookup

_INCLUDE_EXTENSION = "GL_GOOGLE_include_directive"
_VERSION = r"(?m)^[ \t]*#[ \t]*version\b.*\n"
_USABLE_VERSION = re.compile(r"version\b(?![ \t]*1[0-3]0\b)")
_UNKNOWN_EXTENSION = r"extension not supported: (\w+)"


def compile_stage(stage: Stage, pipeline: Pipeline, case: Case, target: Target) -> CompiledStage:
    shader = stage.shader
    job = sources.make_job(stage, target)
    # For an older version, libshaderc prints a megabyte of its own built-ins.
    if not _USABLE_VERSION.search(job.source):
        message = "GLSL for Vulkan begins with its version, 140 or later, as in `#version 450`"
        raise CaseError(message, _place_of("#version", shader))
    if job.files and _INCLUDE_EXTENSION not in job.source:
        job = job._replace(source=_with_include_extension(job.source))
    binary, log = glslang.compile_job(job, target.tools)
    if log:
        _check_extensions(shader, re.findall(_UNKNOWN_EXTENSION, log), compiled=binary is not None)
    if binary is None:
        raise sources.first_error(shader, log, "glslang")
    return CompiledStage(binary, stage.entry)


def _with_include_extension(source: str) -> str:
    """libshaderc enables the extension by itself, and the program must give the same verdict."""
    version = re.search(_VERSION, source)
    end = version.end() if version else 0
    line = source.count("\n", 0, end) + 1
    return f"{source[:end]}#extension {_INCLUDE_EXTENSION} : enable\n#line {line}\n{source[end:]}"


def _check_extensions(shader: Shader, unknown: list[str], compiled: bool) -> None:
    """Tell a misspelt extension, which must never skip a case, from one that is newer than the compiler.

    After `: enable`, an unknown extension is only a warning. The shader may then compile without it.
    """
    for name in unknown:
        known = lookup.table("glsl")["extensions"]
        if name in known:
            continue
        hint = _with_other_vendor(name, known) or suggestion(name, known)
        # A shader that also serves OpenGL may enable an extension that Vulkan's compilers have never had.
        if not compiled or (hint and not name.startswith(("GL_ARB_", "GL_OES_"))):
            raise CaseError(f"extension not supported: {name}{hint}", _place_of(name, shader))
    if unknown and not compiled:
        raise NotSupported(f"this glslang lacks {unknown[0]}: install a newer shaderc or glslang")


def _with_other_vendor(name: str, known: list[str]) -> str:
    topic = name.split("_", 2)[2:]
    return suggestion(name, [each for each in known if each.split("_", 2)[2:] == topic])


def _place_of(word: str, shader: Shader) -> Location:
    before, found, _ = str(shader.source).partition(word)
    return locate(shader, before.count("\n") + 1 if found else None)
