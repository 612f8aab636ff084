"""Memory that nothing wrote is never a result, and a result that looks like it still is one."""

import json

import numpy as np
import pytest

from vkrunner.backends.vulkan.backend import VulkanBackend
from vkrunner.data.values import POISON, View, uniform
from vkrunner.errors import Location
from vkrunner.model.memory import OTHER_POISON, initial_bytes
from vkrunner.model.resources import Resource
from vkrunner.model.steps import ExpectValues
from vkrunner.verify.unwritten import Sightings, find_unwritten

WORDS = "layout(binding = 0) buffer A { uint a[]; }; layout(binding = 1) buffer B { uint b[]; };"
FLOATS = WORDS.replace("uint", "float")
BYTES = WORDS.replace("uint", "uint8_t")
HALVES = WORDS.replace("uint", "float16_t")
RUN = "dispatch: {groups: [4], bind: {0: a, 1: b}}"


@pytest.fixture
def run(run_text, monkeypatch):
    """Gives the status, the message and how many times the case was run."""
    sessions, open_session = [], VulkanBackend.open

    def counted(*arguments):
        sessions.append(arguments)
        return open_session(*arguments)

    monkeypatch.setattr(VulkanBackend, "open", counted)

    def run(declarations, body, resources, steps):
        narrow = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n" * ("_t " in declarations)
        source = f"#version 450\n{narrow}{declarations}\nvoid main() {{ uint n = gl_WorkGroupID.x; {body} }}"
        sessions.clear()
        outcome = run_text(
            f"shaders: {{main: {{glsl: {json.dumps(source)}}}}}\n{resources}\nsteps: [{steps}]"
        )
        if outcome.status == "NotSupported":
            pytest.skip(outcome.message)
        return outcome.status, outcome.message, len(sessions)

    return run


def buffers(scalar, a="", b="", count=4):
    return (
        f"buffers: {{a: {{type: {scalar}, count: {count}, {a}}}, b: {{type: {scalar}, count: {count}, {b}}}}}"
    )


@pytest.mark.parametrize(
    ("declarations", "scalar", "value", "check"),
    [
        (WORDS, "u32", "0xd6c5e7f3u", "equals: 0xd6c5e7f3"),
        (WORDS, "u32", "0xd6c5e7f3u", "greater_than: 5"),
        (WORDS, "u32", "0xd6c5e7f3u", "any_of: [1, 0xd6c5e7f3]"),
        (FLOATS, "f32", "uintBitsToFloat(0xd6c5e7f3u)", "equals: 0, abs: 1e15"),
        (BYTES, "u8", "uint8_t(0xd6c5e7f3u >> 8 * n)", "equals: [0xf3, 0xe7, 0xc5, 0xd6]"),
        (BYTES, "u8", "uint8_t(0xd6c5e7f3u >> 8 * n)", "not_equals: 0"),
        (HALVES, "f16", "unpackFloat2x16(0xd6c5e7f3u)[n % 2]", "not_equals: 0"),
    ],
)
def test_poison_passes_only_if_it_was_written(run, declarations, scalar, value, check):
    steps = f"{RUN}, expect: {{of: b, {check}}}"
    assert run(declarations, f"b[n] = {value};", buffers(scalar), steps) == ("Pass", "", 2)
    status, message, _ = run(declarations, f"if (n != 2) b[n] = {value};", buffers(scalar), steps)
    assert (status, "never written" in message, "[2]" in message) == ("Fail", True, True)


@pytest.mark.parametrize(
    ("body", "check"),
    [
        ("b[n] = a[3 - n];", "not_equals: 0"),
        ("b[n] = a[n] >> 8;", "equals: 0xd6c5e7"),
        ("b[n] = a[n] / 3 + 1;", "greater_than: 0"),
        ("b[n] = 1; atomicAdd(b[n], a[n]);", "at_least: 1"),
        ("b[n] = uint(a[n] != 0);", "equals: 1"),
        ("b[n] = a[n] >> 30 & 1;", "equals: 1"),
        ("b[n] = min(a[n], 100);", "at_most: 100"),
        ("atomicMin(a[n], n); b[n] = a[n];", "equals: i"),
    ],
)
def test_what_a_shader_makes_of_poison_is_no_result(run, body, check):
    status, message, _ = run(WORDS, body, buffers("u32", b="init: 0"), f"{RUN}, expect: {{of: b, {check}}}")
    assert (status, "never written" in message) == ("Fail", True)


@pytest.mark.parametrize("check", ["not_equals: 0", "same_as: a"])
def test_a_copy_of_poison_is_no_result(run, check):
    steps = f"{RUN}, copy: {{from: a, to: b}}, expect: {{of: b, {check}}}"
    assert run(WORDS, "a[n] = 1;", buffers("u32", b="init: 0"), steps) == ("Pass", "", 1)
    assert run(WORDS, "a[0] = 1;", buffers("u32", b="init: 0"), steps)[0] == "Fail"


def test_half_of_a_wide_value(run):
    steps = f"{RUN}, expect: {{of: b, not_equals: 0}}"
    assert run(WORDS, "b[2 * n] = 1;", buffers("u64"), steps)[0] == "Fail"


def test_a_buffer_smaller_than_a_word(run):
    steps = f"{RUN}, expect: {{of: b, greater_than: 0}}"
    assert run(WORDS, "if (n > 9) b[0] = 1;", buffers("u8", count=3), steps)[0] == "Fail"


@pytest.mark.parametrize("check", ["type: u32, not_equals: 0", "type: u8, at: 13, count: 1, not_equals: 0"])
def test_padding_is_no_result(run, check):
    steps = f"{RUN}, expect: {{of: b, {check}}}"
    assert run(WORDS, "b[0] = 0x01010101;", buffers("uvec3", b="init: 0x01010101"), steps)[0] == "Fail"


def test_what_a_shader_makes_of_padding_is_no_result(run):
    steps = f"{RUN}, expect: {{of: b, not_equals: 0}}"
    resources = "buffers: {a: {type: uvec3, count: 4, init: 2}, b: {type: u32, count: 4}}"
    assert run(WORDS, "b[n] = a[4 * n + 2] >> 1;", resources, steps)[0] == "Pass"
    assert run(WORDS, "b[n] = a[4 * n + 3] >> 1;", resources, steps)[0] == "Fail"


@pytest.mark.parametrize(
    "format", ["R8_UNORM", "R8G8_UNORM", "R5G6B5_UNORM_PACK16", "R16_SFLOAT", "R8G8B8A8_UNORM"]
)
def test_a_texel_that_no_draw_covered(run_text, format):
    def status(width):
        return run_text(f"""
shaders:
  main:
    glsl: "#version 450\\nlayout(location = 0) out vec4 color; void main() {{ color = vec4(1); }}"
images: {{picture: {{format: {format}, size: [4, 1]}}}}
steps:
  - draw: {{fragment: main, color: picture, rectangle: [0, 0, {width}, 1]}}
  - expect: {{of: picture, not_equals: 0}}
""").status

    assert (status(4), status(3)) == ("Pass", "Fail")


@pytest.mark.parametrize("format", ["D16_UNORM", "D32_SFLOAT"])
def test_a_depth_that_nothing_wrote(run_text, format):
    def status(first_step):
        return run_text(f"""
shaders: {{main: {{glsl: "#version 450\\nvoid main() {{}}"}}}}
images: {{depth: {{format: {format}, size: [3, 1]}}}}
steps: [{first_step} draw: {{fragment: main, depth: depth}}, expect: {{of: depth, greater_than: 0}}]
""").status

    assert (status("clear: depth,"), status("")) == ("Pass", "Fail")


@pytest.mark.parametrize(
    ("body", "resources", "steps"),
    [
        ("b[n] = n;", buffers("u32"), f"{RUN}, expect: {{of: b, at_most: 3}}"),
        ("b[n] = n;", buffers("u32", count=9), f"{RUN}, expect: {{of: b, at_most: 3, where: i < 4}}"),
        (
            "for (uint k = 0; k < 3; k++) b[4 * n + k] = 1;",
            buffers("uvec3"),
            f"{RUN}, expect: {{of: b, at_most: 1}}",
        ),
        ("b[n] = 0xe7;", buffers("u8", count=16), f"{RUN}, expect: {{of: b, at_most: 0xe7}}"),
    ],
)
def test_an_ordinary_case_runs_once(run, body, resources, steps):
    assert run(WORDS, body, resources, steps) == ("Pass", "", 1)


def test_scratch_memory_that_is_written_first_passes(run):
    steps = f"{RUN}, expect: {{of: b, at_most: 3}}"
    assert run(WORDS, "a[n] = n; b[n] = a[n];", buffers("u32"), steps)[0] == "Pass"


@pytest.mark.parametrize(("count", "values"), [(1, 2), (100_000, 2), (300_000, 256)])
@pytest.mark.parametrize("has_hole", [False, True])
def test_results_that_vary_by_themselves_are_not_blamed_on_poison(count, values, has_hole):
    where, random = Location("case.yaml"), np.random.default_rng(1)
    resource = Resource("out", count + 1, where)
    step = ExpectValues(where, "out", View.packed(np.dtype("u1")), 0, count + 1, uniform(np.uint8(0)), ">=")

    def run(poison):
        data = initial_bytes(resource, poison)
        data[1:] = random.integers(values, size=count)
        if not has_hole:
            data[0] = 0
        sightings = Sightings()
        sightings.note(step, 0, lambda name: data)
        return sightings

    for _ in range(20 if count == 1 else 1):
        mismatch = find_unwritten(run(POISON), {"out": resource}, OTHER_POISON, run)
        lines = mismatch.message.splitlines()[1:] if mismatch else []
        assert lines == ["  [0]: 243 (0xf3), then 12 (0x0c)"] * has_hole
