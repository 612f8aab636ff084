"""Expands a shader's macros and includes, so that the other passes see all of its code."""

import os
import re
from dataclasses import replace

import spvasm
from spvasm.opencl.options import parse_options
from spvasm.preprocess import preprocess
from vkrunner.model.case import Case
from vkrunner.model.pipelines import Shader
from vkrunner.triage.reduce.chances import Chances, alternatives
from vkrunner.triage.reduce.edits import stages, with_shader

_FOR_THE_COMPILER = re.compile(
    r"^[ \t]*#[ \t]*(?:version|extension|pragma(?![ \t]+once))\b.*\n", re.MULTILINE
)


def macros(case: Case, shader: Shader) -> Chances[Case]:
    assert isinstance(shader.source, str)
    defines, folders = dict(shader.defines), [os.path.dirname(shader.where.file)]
    try:
        if shader.language == "opencl":
            options = parse_options(stages(case, shader)[0].compile_options)
            defines |= dict(options.defines)
            folders += [os.path.join(folders[0], each) for each in options.directories]
        code = preprocess(_FOR_THE_COMPILER.sub("", shader.source), defines, shader.includes, folders).text
    except spvasm.Error:
        return alternatives([])  # It uses what only its own compiler knows, so the directives stay.
    if "#" not in _FOR_THE_COMPILER.sub("", shader.source) and not defines:
        return alternatives([])
    source = "".join(_FOR_THE_COMPILER.findall(shader.source)) + code
    expanded = replace(shader, source=source, defines={}, includes={}, origins=())
    return alternatives([with_shader(case, shader, expanded)])
