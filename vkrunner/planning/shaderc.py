"""Finds libshaderc, and gets it ready while the process is still importing. This imports little."""

import os
import re
import resource
import threading
from collections.abc import Iterable
from contextlib import suppress
from ctypes import CDLL, c_char_p, c_int, c_size_t, c_void_p

from vkrunner.native import declare, load_library

_LOOKED_AT = 1 << 16  # bytes, from the start of a file
_GLSL_FILE = rb"(?<![\w./-])[\w./-]+\.(comp|vert|frag|glsl)\b"
_COMPUTE_SHADER = 2  # a shaderc_shader_kind


def load_shaderc() -> CDLL | None:
    library = load_library(CDLL, "libshaderc_shared.so.1", "libshaderc.so.1")
    compiler = options = result = c_void_p
    return library and declare(
        library,
        shaderc_compiler_initialize=(compiler,),
        shaderc_compile_into_spv=(result, compiler, c_char_p, c_size_t, c_int, c_char_p, c_char_p, options),
    )


def warm_up_for(paths: Iterable[str]) -> None:
    """If one of the files seems to have GLSL, compile an empty shader of that version on another thread.

    For the first shader of each version, glslang parses all its built-in functions. That takes longer than
    all else in a small run. A wrong guess changes no result.
    """
    if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
        return  # A thread reserves address space that the driver may then lack.
    if version := next(filter(None, map(version_line, paths)), None):
        threading.Thread(target=_compile, args=(version + b"\nvoid main() {}",)).start()


def version_line(path: str) -> bytes | None:
    """Of a shader, of a case file, or of the first shader file that a case names."""
    text = _start_of(path)
    if b"#version" not in text and (named := re.search(_GLSL_FILE, text)):
        text = _start_of(os.path.join(os.path.dirname(path), named[0].decode()))
    found = b"#version" in text and re.search(rb"#version (4[0-6]0|3[12]0 es)", text)
    return found[0] if found else None


def _start_of(path: str) -> bytes:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return file.read(_LOOKED_AT)
    return b""


def _compile(source: bytes) -> None:
    if library := load_shaderc():
        # glslang keeps what it has parsed for as long as any compiler exists, so this one is never released.
        compiler = library.shaderc_compiler_initialize()
        library.shaderc_compile_into_spv(compiler, source, len(source), _COMPUTE_SHADER, b"", b"main", None)
