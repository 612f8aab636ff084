import pytest

from spvasm import ir
from vkrunner.errors import Location
from vkrunner.model.case import Case
from vkrunner.model.pipelines import Pipeline, Shader, Stage
from vkrunner.model.places import instruction_location
from vkrunner.planning.compiled import Target
from vkrunner.planning.modules import compiler_for, link_module

WHERE = Location("case.yaml", 10, 7)
GLSL = """\
#version 450
layout(binding = 0) buffer B { uint v; };
void main() {
    v += 1;
    v /= v;
}
"""
ASSEMBLY = """\
OpCapability Shader ; OpNop
OpMemoryModel Logical GLSL450

OpEntryPoint GLCompute %main "OpMain"
%void = OpTypeVoid   %action = OpTypeFunction %void
%main = OpFunction %void None %action
%start = OpLabel
OpReturn
OpFunctionEnd
"""


def linked(language, source, literal):
    stage = Stage("compute", Shader("main", language, source, WHERE))
    compiled = compiler_for(language)(stage, Pipeline((stage,), WHERE), Case(WHERE, {}, ()), Target(literal))
    return link_module(stage, compiled, compiled.binary, WHERE)


@pytest.mark.parametrize(
    ("language", "source", "opcode", "line"),
    [("glsl", GLSL, "OpIAdd", 13), ("glsl", GLSL, "OpUDiv", 14), ("spirv", ASSEMBLY, "OpReturn", 17)],
)
def test_an_instruction_is_traced_to_its_line_in_the_case(language, source, opcode, line):
    module = linked(language, source, literal=True)
    (position,) = [each.position for each in ir.parse(module.binary).instructions() if each.op == opcode]
    assert instruction_location(module, position) == Location("case.yaml", line)


def test_a_driver_gets_no_line_information():
    assert "OpLine" not in {each.op for each in ir.parse(linked("glsl", GLSL, False).binary).instructions()}
