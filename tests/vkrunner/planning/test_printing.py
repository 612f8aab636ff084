import json
from contextlib import closing

import pytest

from vkrunner.backends.vulkan.drivers import find_driver
from vkrunner.execute import Executor
from vkrunner.model import log
from vkrunner.model.settings import Settings

HEAD = "#version 450\n#extension GL_EXT_debug_printf : require\n"


def compute(body, head="", target_env="vulkan1.1", groups=1, equals=7):
    source = (
        f"{HEAD}{head}\nlayout(binding = 0) buffer B {{ uint word; }};\nvoid main() {{ {body}; word = 7; }}"
    )
    return f"""
shaders: {{main: {{target_env: {target_env}, glsl: {json.dumps(source)}}}}}
buffers: {{out: {{type: u32, init: [3]}}}}
steps:
  - dispatch: {{groups: [{groups}], bind: {{0: out}}}}
  - expect: {{of: out, equals: {equals}}}
"""


@pytest.mark.parametrize("target_env", ["vulkan1.0", "vulkan1.1", "vulkan1.2"])
def test_an_invocation_prints_in_order(run_text, target_env):
    body = """debugPrintfEXT("start");
        for (int k = -1; k < 1; k++) debugPrintfEXT("%d %u %1.2v2f %d", k, word, vec2(k, 0.25), k < 0)"""
    outcome = run_text(compute(body, target_env=target_env))
    assert (outcome.status, outcome.message) == ("Pass", "")
    assert outcome.log == ("start", "-1 3 -1.00, 0.25 1", "0 3 0.00, 0.25 0")


def test_every_invocation_prints_also_in_a_case_that_fails(run_text):
    body = 'if (gl_GlobalInvocationID.x % 3 == 0) debugPrintfEXT("%u", gl_GlobalInvocationID.x)'
    outcome = run_text(compute(body, "layout(local_size_x = 32) in;", groups=4, equals=8))
    assert outcome.status == "Fail"
    assert sorted(map(int, outcome.log)) == list(range(0, 128, 3))


def test_numbers_of_every_width(run_text):
    head = "#extension GL_EXT_shader_explicit_arithmetic_types : require"
    body = """debugPrintfEXT("%lx %d %u %f %.12f %v2ld", uint64_t(word) << 40, -int8_t(word), uint16_t(word),
        float16_t(word), 1.0lf / word, i64vec2(-1, word))"""
    outcome = run_text(compute(body, head))
    if outcome.status == "NotSupported":
        pytest.skip(outcome.message)
    assert outcome.log == ("30000000000 -3 3 3.000000 0.333333333333 -1,3",)


def test_a_full_log_keeps_whole_messages_and_says_so(run_text):
    body = 'debugPrintfEXT("%v4u %v4u %v4u", uvec4(1), uvec4(2), uvec4(3, 3, 3, 4))'
    outcome = run_text(compute(body, "layout(local_size_x = 64) in;", groups=400))
    assert outcome.status == "Pass"
    assert set(outcome.log[:-1]) == {"1, 1, 1, 1 2, 2, 2, 2 3, 3, 3, 4"}
    assert (len(outcome.log) - 1, outcome.log[-1]) == (-(-log.CAPACITY // 13), log.CUT_OFF)


def test_the_stages_of_a_draw_share_the_log(run_text):
    vertex = """layout(location = 0) in vec4 corner;
        void main() { gl_Position = corner; debugPrintfEXT("vertex"); }"""
    fragment = """layout(location = 0) out vec4 colour;
        void main() { colour = vec4(1); debugPrintfEXT("at %.1v2f", gl_FragCoord.xy); }"""
    outcome = run_text(f"""
shaders: {{corners: {{glsl: {json.dumps(HEAD + vertex)}}}, paint: {{glsl: {json.dumps(HEAD + fragment)}}}}}
images: {{target: {{format: R8G8B8A8_UNORM, size: [2, 1], init: 0}}}}
steps:
  - draw: {{vertex: corners, fragment: paint, color: target, rectangle: [0, 0, 2, 1]}}
  - expect: {{of: target, equals: 1}}
""")
    assert (outcome.status, outcome.message) == ("Pass", "")
    assert set(outcome.log) == {"vertex", "at 0.5, 0.5", "at 1.5, 0.5"}


def test_the_driver_can_be_given_the_module_as_it_was_written(run_text, driver):
    with closing(Executor(Settings(icd=find_driver(driver), printing=False))) as executor:
        outcome = run_text(compute('debugPrintfEXT("unseen")'), executor=executor)
    assert (outcome.status, outcome.log, list(outcome.modules)) == ("Pass", (), ["main"])


def test_under_vulkans_memory_model(run_text):
    head = "#extension GL_KHR_memory_scope_semantics : require\n#pragma use_vulkan_memory_model"
    outcome = run_text(compute('debugPrintfEXT("%u", word)', head, "vulkan1.2"))
    if outcome.status == "NotSupported":
        pytest.skip(outcome.message)
    assert (outcome.status, outcome.log) == ("Pass", ("3",))
