"""GLSL, through libshaderc, or glslangValidator where that does not load."""

import ctypes
import re
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import spvasm
from vkrunner.errors import CaseError, NotSupported, SetupError
from vkrunner.model.case import Case
from vkrunner.model.pipelines import Pipeline, Stage
from vkrunner.native import declare, find_program, load_library, run_program
from vkrunner.planning.compiled import CompiledStage, Target, case_error, locate
from vkrunner.planning.environments import spirv_version, vulkan_for
from vkrunner.planning.places import MAIN_SOURCE
from vkrunner.registry import lookup

# In the order of shaderc_shader_kind, each with glslang's name for it.
_STAGES = {
    "vertex": "vert",
    "fragment": "frag",
    "compute": "comp",
    "geometry": "geom",
    "tessellation_control": "tesc",
    "tessellation_evaluation": "tese",
}
_FIRST_ERROR = re.compile(r"^(?:ERROR: \w+:(\d+):|\w+:(\d+): error:|ERROR:|\w+: error:) (.*)", re.MULTILINE)
_NOT_ABOUT_MACROS = re.compile(r"^[ \t]*#[ \t]*(?:version|extension|pragma|include|line).*", re.MULTILINE)


class _Job(NamedTuple):
    source: bytes
    stage: str
    vulkan_minor: int
    spirv_minor: int
    defines: tuple[tuple[str, str], ...]
    with_lines: bool = False


class _Shaderc:
    """One compiler for the life of the process: making one costs thirty compilations."""

    def __init__(self, library: ctypes.CDLL) -> None:
        self._lib = declare(
            library,
            shaderc_compiler_initialize=(c_void_p,),
            shaderc_compile_options_initialize=(c_void_p,),
            shaderc_compile_options_release=(None, c_void_p),
            shaderc_compile_options_set_generate_debug_info=(None, c_void_p),
            shaderc_compile_options_set_target_env=(None, c_void_p, c_int, c_int),
            shaderc_compile_options_set_target_spirv=(None, c_void_p, c_int),
            shaderc_compile_options_add_macro_definition=(None, c_void_p, *[c_char_p, c_size_t] * 2),
            shaderc_compile_into_spv=(
                c_void_p,
                c_void_p,
                c_char_p,
                c_size_t,
                c_int,
                c_char_p,
                c_char_p,
                c_void_p,
            ),
            shaderc_result_get_length=(c_size_t, c_void_p),
            shaderc_result_get_bytes=(c_void_p, c_void_p),
            shaderc_result_get_compilation_status=(c_int, c_void_p),
            shaderc_result_get_error_message=(c_char_p, c_void_p),
            shaderc_result_release=(None, c_void_p),
        )
        self._compiler = library.shaderc_compiler_initialize()

    def __call__(self, job: _Job) -> bytes | str:
        lib = self._lib
        options = lib.shaderc_compile_options_initialize()
        lib.shaderc_compile_options_set_target_env(options, 0, 1 << 22 | job.vulkan_minor << 12)
        lib.shaderc_compile_options_set_target_spirv(options, 1 << 16 | job.spirv_minor << 8)
        if job.with_lines:
            lib.shaderc_compile_options_set_generate_debug_info(options)
        for define in job.defines:
            name, value = (text.encode() for text in define)
            lib.shaderc_compile_options_add_macro_definition(options, name, len(name), value, len(value))
        kind = list(_STAGES).index(job.stage)
        result = lib.shaderc_compile_into_spv(
            self._compiler, job.source, len(job.source), kind, MAIN_SOURCE.encode(), b"main", options
        )
        try:
            if lib.shaderc_result_get_compilation_status(result):
                return str(lib.shaderc_result_get_error_message(result).decode(errors="replace"))
            return ctypes.string_at(
                lib.shaderc_result_get_bytes(result), lib.shaderc_result_get_length(result)
            )
        finally:
            lib.shaderc_result_release(result)
            lib.shaderc_compile_options_release(options)


def _glslang(job: _Job) -> bytes | str:
    import tempfile

    program = find_program("glslangValidator") or find_program("glslang")
    if program is None:
        raise SetupError("no GLSL compiler was found: install glslang-tools (apt) or shaderc (conda-forge)")
    command = [program, "--stdin", "-S", _STAGES[job.stage], "-V"]
    command += ["--target-env", f"vulkan1.{job.vulkan_minor}", "--target-env", f"spirv1.{job.spirv_minor}"]
    command += [f"-D{name}={value}" for name, value in job.defines]
    command += ["-g"] if job.with_lines else []
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "module.spv")
        succeeded, log, errors = run_program([*command, "-o", str(output)], job.source)
        return output.read_bytes() if succeeded and output.exists() else log.decode(errors="replace") + errors


@cache
def _compiler() -> Callable[[_Job], bytes | str]:
    library = load_library(ctypes.CDLL, "libshaderc_shared.so.1", "libshaderc.so.1")
    return lru_cache(64)(_Shaderc(library) if library else _glslang)


@lru_cache(64)
def _refuse_macro_bomb(source: str, defines: tuple[tuple[str, str], ...]) -> None:
    """The compilers have no limit, and would fill the memory. Other faults are theirs to word."""
    if "define" not in source and not defines:
        return
    from spvasm.preprocess import preprocess

    try:
        preprocess(_NOT_ABOUT_MACROS.sub("", source), dict(defines))
    except spvasm.Error as error:
        if error.message.startswith("macros expand"):
            raise


def compile_stage(stage: Stage, pipeline: Pipeline, case: Case, target: Target) -> CompiledStage:
    shader = stage.shader
    assert isinstance(shader.source, str)
    defines = tuple(shader.defines.items())
    try:
        _refuse_macro_bomb(shader.source, defines)
    except spvasm.Error as error:
        raise case_error(shader, error) from None
    version = spirv_version(shader)
    vulkan = shader.target_env if (shader.target_env or "").startswith("vulkan") else vulkan_for(version)
    vulkan_minor = int((vulkan or "").removeprefix("vulkan1.")[0])
    job = _Job(shader.source.encode(), stage.kind, vulkan_minor, version[1], defines, target.literal)
    result = _compiler()(job)
    if isinstance(result, bytes):
        return CompiledStage(result, stage.entry)
    for extension, topic in re.findall(r"extension not supported: (GL_[A-Z]+(?:_shader)?(_\w+))", result):
        # One that Vulkan knows is newer than the compiler. Any other is a typo, and must not skip the case.
        if any(name.endswith(topic) for name in lookup.table("extensions")):
            raise NotSupported(f"the GLSL compiler lacks {extension}: install a newer shaderc or glslang")
    found = _FIRST_ERROR.search(result)
    if found is None:
        raise CaseError(f"the GLSL compiler failed: {result.strip()[:500]}", locate(shader, None))
    line = found[1] or found[2]
    raise CaseError(" ".join(found[3].split()), locate(shader, int(line) if line else None))
