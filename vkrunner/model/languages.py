"""The shader languages. Each is a row here, and a module of the same name in `planning/languages/`."""

from typing import NamedTuple


class Language(NamedTuple):
    title: str
    suffixes: tuple[str, ...]  # of its source files
    # Its inputs are registers or parameters, which its compiler turns into descriptors. A shader
    # in any other language declares descriptors itself, and the case binds them by number.
    takes_arguments: bool = False


LANGUAGES = {
    "spirv": Language("SPIR-V", (".spvasm", ".spv")),
    "tgsi": Language("TGSI", (".tgsi",), takes_arguments=True),
    "glsl": Language("GLSL", (".glsl", ".comp", ".vert", ".tesc", ".tese", ".geom", ".frag")),
    "opencl": Language("OpenCL C", (".cl",), takes_arguments=True),
}
