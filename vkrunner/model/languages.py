"""The shader languages. Each is a row here, and a module of the same name in `planning/languages/`."""

from typing import NamedTuple


class Language(NamedTuple):
    title: str
    suffixes: tuple[str, ...]  # of its source files
    # Its inputs are registers or parameters, which its compiler turns into descriptors. A shader
    # in any other language declares descriptors itself, and the case binds them by number.
    takes_arguments: bool = False
    # Its compilers leave out the resources that a shader does not use, so a case may bind more.
    drops_unused: bool = False


LANGUAGES = {
    "spirv": Language("SPIR-V", (".spvasm", ".spv")),
    "tgsi": Language("TGSI", (".tgsi",), takes_arguments=True),
    "glsl": Language("GLSL", (".glsl", ".comp", ".vert", ".tesc", ".tese", ".geom", ".frag")),
    "opencl": Language("OpenCL C", (".cl",), takes_arguments=True),
    "hlsl": Language("HLSL", (".hlsl",), drops_unused=True),
    "slang": Language("Slang", (".slang",), drops_unused=True),
}
