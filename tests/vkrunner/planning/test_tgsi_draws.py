"""TGSI stages in a draw: beside each other, beside GLSL, and translated beforehand."""

from pathlib import Path

import pytest

from spvasm import tgsi
from vkrunner import casefiles
from vkrunner.model.outcome import Status
from vkrunner.runner.discovery import builtin_suite

VERTEX = """VERT
DCL IN[0] DCL OUT[0], COLOR DCL OUT[1], POSITION DCL OUT[2], GENERIC[2] DCL CONST[0][0] IMM INT32 {3, 4, 0, 0}
MOV OUT[1], IN[0] MOV OUT[0], CONST[0][0] MOV OUT[2], IMM[0] END"""
FRAGMENT = """FRAG
DCL IN[0], GENERIC[2], CONSTANT DCL IN[1], COLOR, LINEAR DCL OUT[0], COLOR DCL CONST[0][0]
MUL OUT[0].xy, IN[1], CONST[0][0].xxxx I2F OUT[0].zw, IN[0].xxxy END"""
GLSL_VERTEX = """#version 450
layout(location = 0) in vec4 corner;
layout(location = 2) out ivec2 whole; layout(location = 24) out vec3 color;
layout(binding = 0) uniform Given { vec4 given; };
void main() { gl_Position = corner; whole = ivec2(3, 4); color = given.xyz; }"""
GLSL_FRAGMENT = """#version 450
layout(location = 2) flat in ivec2 whole; layout(location = 24) in vec2 color;
layout(location = 0) out vec4 o;
layout(binding = 0) uniform Given { vec4 given; };
void main() { o = vec4(color * given.x, whole); }"""
CASE = """shaders:
  first: {{{first}: {{file: first}}}}
  second: {{{second}: {{file: second}}}}
buffers:
  given: {{type: f32, init: [1, 2, 0, 0]}}
images:
  picture: {{format: R32G32B32A32_SFLOAT, size: [2, 2]}}
steps:
  - draw: {{vertex: first, fragment: second, color: picture, bind: {{{bind}}}}}
  - expect: {{of: picture, equals: c + 1, abs: 0.001}}
"""
GALLIUM_GRAPHICS = sorted(Path(builtin_suite(), "gallium/graphics").glob("*.yaml"))


def draw(run_text, first, second, bind):
    def language(source):
        return "spirv" if isinstance(source, bytes) else "glsl" if source.startswith("#") else "tgsi"

    case = CASE.format(first=language(first), second=language(second), bind=bind)
    return run_text(case, files={"first": first, "second": second})


@pytest.mark.parametrize(
    ("first", "second", "bind"),
    [
        (VERTEX, FRAGMENT, "'CONST[0]': given"),
        (VERTEX, FRAGMENT, "'vertex.CONST[0]': given, 'fragment.CONST[0]': given"),
        (GLSL_VERTEX, FRAGMENT, "'CONST[0]': given, 0: given"),
        (VERTEX, GLSL_FRAGMENT, "'CONST[0]': given, 0: given"),
    ],
    ids=["together", "by stage", "after GLSL", "before GLSL"],
)
def test_stages_link(run_text, first, second, bind):
    outcome = draw(run_text, first, second, bind)
    assert outcome.status == Status.PASS, outcome.message


def test_stages_that_were_translated_one_at_a_time_link(run_text):
    first, second = map(tgsi.translate, (VERTEX, FRAGMENT))
    bind = ", ".join(f"{binding.binding}: given" for binding in first.bindings + second.bindings)
    outcome = draw(run_text, first.binary, second.binary, bind)
    assert outcome.status == Status.PASS, outcome.message


@pytest.mark.parametrize(
    ("first", "second", "bind", "message"),
    [
        (FRAGMENT, VERTEX, "", "shader 'first' is a FRAG program, so it cannot be the vertex stage"),
        (VERTEX, FRAGMENT, "'vertex.CONST[0]': given", "the fragment program uses CONST[0], and nothing is"),
        (VERTEX, FRAGMENT, "'CONST[1]': given", "no stage declares CONST[1]"),
        (VERTEX, FRAGMENT, "'geometry.CONST[0]': given", "the geometry stage, which has no TGSI shader"),
        (VERTEX, FRAGMENT, "0: given", "expected a TGSI register"),
        (VERTEX, GLSL_FRAGMENT, "'CONST[0]': given, 256: given", "binding 256 is taken by CONST[0]"),
        (
            VERTEX,
            FRAGMENT.replace("GENERIC[2]", "GENERIC[1]"),
            "'CONST[0]': given",
            "second:2:12: IN[0] is GENERIC[1], and the vertex program has no such output",
        ),
    ],
    ids=["stage", "unbound", "undeclared", "no such stage", "number", "taken", "no such output"],
)
def test_error(run_text, first, second, bind, message):
    outcome = draw(run_text, first, second, bind)
    assert outcome.status == Status.ERROR
    assert message in outcome.message


def test_a_store_outside_an_array_fails_a_draw(run_text):
    stray = "DCL TEMP[0..1], ARRAY(1) MOV TEMP[IMM[0].y](1), IN[0] END"
    outcome = draw(run_text, VERTEX.replace("END", stray), FRAGMENT, "'CONST[0]': given")
    assert outcome.status == Status.FAIL
    assert "wrote outside" in outcome.message


@pytest.mark.parametrize(
    "path", [path for path in GALLIUM_GRAPHICS if ".inc" not in path.name], ids=lambda p: p.stem
)
def test_the_first_case_of_each_built_in_family(executor, path):
    outcome = executor.run(casefiles.load(path, next(iter(casefiles.variants(path)))))
    if outcome.status == Status.NOT_SUPPORTED:
        pytest.skip(outcome.message)
    assert outcome.status == Status.PASS, outcome.message
