"""glslang, which compiles GLSL and HLSL: in process through libshaderc, or else as a program."""

import ctypes
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_int, c_size_t, c_void_p
from functools import cache, lru_cache

from vkrunner.model.places import MAIN_SOURCE
from vkrunner.native import declare
from vkrunner.planning.shaderc import load_shaderc
from vkrunner.planning.sources import Compilation, Files, Job, run_compiler
from vkrunner.planning.tools import ToolProgram, Tools
from vkrunner.scratch import folder_with

# Each stage's shaderc_shader_kind, and the program's name for it.
_STAGES = {
    "vertex": (0, "vert"),
    "fragment": (1, "frag"),
    "compute": (2, "comp"),
    "geometry": (3, "geom"),
    "tessellation_control": (4, "tesc"),
    "tessellation_evaluation": (5, "tese"),
    "ray_generation": (14, "rgen"),
    "any_hit": (15, "rahit"),
    "closest_hit": (16, "rchit"),
    "miss": (17, "rmiss"),
    "intersection": (18, "rint"),
    "callable": (19, "rcall"),
    "task": (26, "task"),
    "mesh": (27, "mesh"),
}
_SHADERC_HLSL, _SHADERC_VULKAN = 1, 0


class _IncludeResult(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("name_length", c_size_t),
        ("text", c_char_p),
        ("text_length", c_size_t),
        ("user_data", c_void_p),
    )


_Resolver = CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_int, c_char_p, c_size_t)
_Releaser = CFUNCTYPE(None, c_void_p, c_void_p)


class _Includer:
    """The callbacks through which libshaderc asks for included files."""

    def __init__(self, files: Files) -> None:
        self._results = {name.encode(): self._result(name, text) for name, text in files}
        # An empty name makes the text an error message.
        self._unknown = self._result("", "no such file")
        self.resolve, self.release = _Resolver(self._resolve), _Releaser(lambda user_data, result: None)

    @staticmethod
    def _result(name: str, text: str) -> _IncludeResult:
        data = text.encode()
        return _IncludeResult(name.encode(), len(name), data, len(data))

    def _resolve(self, user_data: int, name: bytes, kind: int, parent: bytes, depth: int) -> int:
        return ctypes.addressof(self._results.get(name, self._unknown))


class _Shaderc:
    """One compiler for the life of the process: making one costs thirty compilations."""

    def __init__(self, library: ctypes.CDLL) -> None:
        text, options, result = (c_char_p, c_size_t), c_void_p, c_void_p
        self._lib = declare(
            library,
            shaderc_compile_options_initialize=(options,),
            shaderc_compile_options_release=(None, options),
            shaderc_compile_options_add_macro_definition=(None, options, *text, *text),
            shaderc_compile_options_set_auto_bind_uniforms=(None, options, c_bool),
            shaderc_compile_options_set_generate_debug_info=(None, options),
            shaderc_compile_options_set_hlsl_16bit_types=(None, options, c_bool),
            shaderc_compile_options_set_include_callbacks=(None, options, _Resolver, _Releaser, c_void_p),
            shaderc_compile_options_set_source_language=(None, options, c_int),
            shaderc_compile_options_set_target_env=(None, options, c_int, c_int),
            shaderc_compile_options_set_target_spirv=(None, options, c_int),
            shaderc_result_get_length=(c_size_t, result),
            shaderc_result_get_bytes=(c_void_p, result),
            shaderc_result_get_compilation_status=(c_int, result),
            shaderc_result_get_error_message=(c_char_p, result),
            shaderc_result_release=(None, result),
        )
        self._compiler = library.shaderc_compiler_initialize()
        self.version = f"{self._glslang_version()} ({library._name})"

    def _glslang_version(self) -> str:
        """libshaderc has no version to ask for. The glslang that it is linked with may have one."""
        if not hasattr(self._lib, "glslang_get_version"):
            return "shaderc"
        numbers = (c_int * 8)()  # major, minor and patch, and room for the pointer that follows them
        declare(self._lib, glslang_get_version=(None, POINTER(c_int))).glslang_get_version(numbers)
        return "shaderc with glslang {}.{}.{}".format(*numbers[:3])

    def _options(self, job: Job) -> int:
        lib = self._lib
        options: int = lib.shaderc_compile_options_initialize()
        lib.shaderc_compile_options_set_target_env(options, _SHADERC_VULKAN, 1 << 22 | job.vulkan_minor << 12)
        lib.shaderc_compile_options_set_target_spirv(options, 1 << 16 | job.spirv_minor << 8)
        if job.with_lines:
            lib.shaderc_compile_options_set_generate_debug_info(options)
        if job.language == "hlsl":
            lib.shaderc_compile_options_set_source_language(options, _SHADERC_HLSL)
            lib.shaderc_compile_options_set_auto_bind_uniforms(options, True)
            lib.shaderc_compile_options_set_hlsl_16bit_types(options, True)
        for define in job.defines:
            name, value = (text.encode() for text in define)
            lib.shaderc_compile_options_add_macro_definition(options, name, len(name), value, len(value))
        return options

    def compile(self, job: Job) -> Compilation:
        lib, options, source = self._lib, self._options(job), job.source.encode()
        if job.files:
            includer = _Includer(job.files)
            lib.shaderc_compile_options_set_include_callbacks(
                options, includer.resolve, includer.release, None
            )
        kind, entry = _STAGES[job.stage][0], job.entry or "main"
        result = lib.shaderc_compile_into_spv(
            self._compiler, source, len(source), kind, MAIN_SOURCE.encode(), entry.encode(), options
        )
        try:
            log = lib.shaderc_result_get_error_message(result).decode(errors="replace")
            if lib.shaderc_result_get_compilation_status(result):
                return Compilation(None, log)
            size = lib.shaderc_result_get_length(result)
            return Compilation(ctypes.string_at(lib.shaderc_result_get_bytes(result), size), log)
        finally:
            lib.shaderc_result_release(result)
            lib.shaderc_compile_options_release(options)


@cache
def _shaderc() -> _Shaderc | None:
    library = load_shaderc()
    return _Shaderc(library) if library else None


def _run_program(program: ToolProgram, job: Job) -> Compilation:
    arguments = ["--stdin", "-S", _STAGES[job.stage][1], "-V"]
    arguments += ["--target-env", f"vulkan1.{job.vulkan_minor}", "--target-env", f"spirv1.{job.spirv_minor}"]
    arguments += [f"-D{name}={value}" for name, value in job.defines]
    if job.with_lines:
        arguments.append("-g")
    if job.language == "hlsl":
        arguments += ["-D", "-e", job.entry or "main", "--auto-map-bindings", "--hlsl-enable-16bit-types"]
    with folder_with(job.files) as folder:
        return run_compiler(program, arguments, folder, "-o", job.source.encode())


@lru_cache(64)
def _compile(compiler: _Shaderc | ToolProgram, job: Job) -> Compilation:
    return compiler.compile(job) if isinstance(compiler, _Shaderc) else _run_program(compiler, job)


def is_installed(tools: Tools) -> bool:
    return _shaderc() is not None or tools.find("glslang") is not None


def compile_job(job: Job, tools: Tools) -> Compilation:
    if "glslang" not in tools.named and (shaderc := _shaderc()):
        tools.used["glslang"] = shaderc.version
        return _compile(shaderc, job)
    return _compile(tools.need("glslang"), job)
