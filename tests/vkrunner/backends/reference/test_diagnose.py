"""Whose fault a failure is. A driver's bug is played by a shader that differs from the case's."""

import re

import pytest

from vkrunner import casefiles
from vkrunner.execute.ways import Way
from vkrunner.model.outcome import Status
from vkrunner.triage.diagnose import Failure, diagnose

FLOATS = {"type": "float"}


@pytest.fixture
def blame(kernel, executor):
    def find(body, miscompiled=None, **parts):
        outcome = executor.run(kernel(miscompiled or body, **parts))
        assert outcome.status == "Fail"
        failure = Failure(outcome.status, outcome.message, [each.witness for each in outcome.mismatches])
        return diagnose(kernel(body, **parts), failure, 30, executor)

    return find


def test_a_wrong_integer_is_the_drivers_fault(blame):
    fault, message = blame("made[n] = 2 * n;", "made[n] = n == 5 ? 0 : 2 * n;", expect="equals: 2 * i")
    assert (fault, message.splitlines()[-1]) == ("driver", "  made[5] must be 10")


def test_a_float_outside_its_bounds_is_the_drivers_fault_even_if_the_expectation_is_tight(blame):
    fault, message = blame(
        "made[n] = given[n] / 3;", "made[n] = given[n] / 3.01;", expect="equals: i / 3", **FLOATS
    )
    assert fault == "driver" and "made[1] may be from 0.3333332" in message


def test_a_float_within_its_bounds_is_not(blame):
    off_by_one = "made[n] = n == 1 ? 0.3333333 : given[n] / 3;"
    fault, message = blame("made[n] = given[n] / 3;", off_by_one, expect="equals: i / 3", **FLOATS)
    assert fault == "expectation"
    assert re.search(
        r"tighter than Vulkan promises:\n  made\[1\] may be from 0.333333\d+ to 0.3333334", message
    )


def test_a_float_just_outside_its_bounds_leaves_no_answer(blame):
    off_by_four = "made[n] = n == 1 ? 0.33333322 : given[n] / 3;"
    assert blame("made[n] = given[n] / 3;", off_by_four, expect="equals: i / 3", **FLOATS).fault == "unknown"


def test_a_wrong_expectation_gets_the_right_value(blame):
    fault, message = blame("made[n] = n * n;", expect="equals: 2 * i")
    assert fault == "expectation" and "is wrong:\n  made[1] must be 1\n  made[3] must be 9" in message


def test_undefined_behaviour_is_placed(blame):
    fault, message = blame("uint x; if (n > 0) x = n; made[n] = x + given[n];", expect="equals: 99")
    assert fault == "undefined" and "case.yaml:12: undefined behaviour in invocation (0, 0, 0)" in message


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("made[n] = atomicAdd(given[0], 1);", "i"),
        ("atomicAdd(given[0], 1); made[n] = atomicOr(given[0], 0);", "8"),
    ],
)
def test_the_order_of_atomics_is_the_drivers_choice(blame, body, expected):
    fault, message = blame(body, "made[n] = 3;", expect=f"equals: {expected}")
    assert fault == "expectation" and "tighter than Vulkan promises" in message


def test_what_holds_in_any_order_of_atomics_is_not(blame):
    assert blame("made[atomicAdd(given[0], 1)] = 1;", "made[n] = n;", expect="equals: 1").fault == "driver"


def test_the_devices_own_subgroup_size_counts(blame):
    parts = {"extensions": "GL_KHR_shader_subgroup_basic", "expect": "equals: 3"}
    fault, message = blame("made[n] = gl_SubgroupSize;", "made[n] = 0;", **parts)
    assert fault == "expectation" and "made[0] must be" in message


def test_a_branch_on_an_inexact_float_leaves_no_answer(blame):
    fault, message = blame(
        "if (given[n] / 3 >= 1) made[n] = 1;", "made[n] = float(n > 3);", expect="equals: i > 2", **FLOATS
    )
    assert fault == "unknown" and "case.yaml:12 a branch" in message


@pytest.mark.parametrize(
    ("body", "status", "fault"),
    [
        ("made[n] = 1;", Status.CRASH, "driver"),
        ("made[n] = 1;", Status.TIMEOUT, "driver"),
        ("made[n + 9] = 1;", Status.CRASH, "undefined"),
        ("while (given[0] == 0) made[n]++;", Status.TIMEOUT, "unknown"),
        (
            "if (n == 7) atomicAdd(given[0], 1); else while (atomicOr(given[0], 0) == 0);",
            Status.TIMEOUT,
            "unknown",
        ),
    ],
)
def test_crashes_and_hangs(kernel, executor, body, status, fault):
    seconds = 0.2 if "made[n]++" in body else 30
    assert diagnose(kernel(body), Failure(status), seconds, executor).fault == fault


def test_atomics_do_not_make_an_inexact_float_the_drivers_fault(blame):
    counted, rounded_down = (
        "atomicAdd(made[uint(given[n] / 3.0)], 1);",
        "atomicAdd(made[uint(given[n] / 3.001)], 1);",
    )
    assert blame(counted, rounded_down, expect="equals: [3, 3, 2], count: 3").fault == "unknown"


def test_which_invocations_share_a_subgroup_is_the_drivers_choice(blame):
    parts = {
        "extensions": "GL_KHR_shader_subgroup_arithmetic",
        "declarations": "layout(local_size_y = 2) in;",
    }
    fault, message = blame(
        "made[l] = subgroupAdd(1);", "made[l] = 2;", size=2, groups=1, count=4, expect="equals: 4", **parts
    )
    assert fault == "expectation" and "if each row of a workgroup begins a new subgroup" in message


@pytest.mark.parametrize(
    ("body", "as_a_driver_may", "parts"),
    [
        (
            "for (int k = 0; k < 2; k++) { if (l == k) continue; if (k == 1) made[n] = subgroupMin(l); }",
            "made[n] = l == 1 ? 0 : l;",
            {"extensions": "GL_KHR_shader_subgroup_arithmetic", "expect": "equals: 0"},
        ),
        (
            "made[n] = given[n + 1];",
            "made[n] = n < 4 ? given[n + 1] : 0;",
            {"more": "requires: [robustBufferAccess]", "expect": "equals: i + 1, count: 7"},
        ),
        (
            "uint old = given[n]; again[n] = 9; made[n] = old;",
            "again[n] = 9; made[n] = 9;",
            {
                "declarations": "layout(binding = 2) buffer Again { uint again[]; };",
                "bind": ", 2: given",
                "expect": "equals: i",
            },
        ),
    ],
)
def test_what_the_reference_does_in_one_way_only_blames_no_driver(blame, body, as_a_driver_may, parts):
    fault, message = blame(body, as_a_driver_may, **parts)
    assert fault == "expectation" and "is the driver's choice" in message


def test_a_loop_that_ends_by_rounding_may_hang_an_innocent_driver(kernel, executor):
    case = kernel("float x = given[3]; while (x != 1) x /= 3; made[n] = x;", **FLOATS)
    fault, message = diagnose(case, Failure(Status.TIMEOUT), 30, executor)
    assert fault == "unknown" and "case.yaml:12 a branch" in message


def test_a_driver_may_run_out_of_memory(kernel, executor):
    failure = Failure(Status.FAIL, "vkCreateComputePipelines returned VK_ERROR_OUT_OF_HOST_MEMORY")
    assert diagnose(kernel("made[n] = 1;"), failure, 30, executor).fault == "unknown"


def test_what_nothing_wrote_is_said_to_be_so(blame):
    fault, message = blame("if (n > 0) made[n] = n;", initial="", expect="equals: i")
    assert fault == "expectation" and "made[0] is never written" in message


def test_two_resources_that_differ_on_the_reference_too_are_shown(blame):
    fault, message = blame("made[n] = n + 1;", expect="same_as: given")
    assert fault == "expectation" and message.endswith("the reference gives the same values")


@pytest.mark.parametrize(("qualifier", "fault"), [("", "expectation"), ("precise", "driver")])
def test_a_sum_may_be_added_in_any_order_unless_it_is_precise(blame, qualifier, fault):
    written = f"{qualifier} float sum = given[n] + 1e8 + 1.5; made[n] = sum;"
    parts = {"given": "-1e8", "expect": "equals: 1.5"}
    assert blame(written, "made[n] = given[n] + (1e8 + 1.5);", **parts, **FLOATS).fault == fault


@pytest.mark.parametrize(("size", "total"), [("min", 8), ("max", 16)])
def test_the_least_and_the_greatest_subgroup_are_the_devices(kernel, size, total):
    parts = {"extensions": "GL_KHR_shader_subgroup_arithmetic", "options": f", subgroup: {{size: {size}}}"}
    case = kernel("made[n] = subgroupAdd(1);", size=64, expect="equals: 64", **parts)
    driver = Way().executor()
    driver.device = driver.device._replace(subgroup_sizes=(16, 8))
    fault, message = diagnose(case, Failure(Status.FAIL), 30, driver)
    assert fault == "expectation" and f"made[0] must be {total}\n" in message


ROUNDS = """\
shaders:
  main:
    opencl: "kernel void run(global float* x) {{ x[0] += {}; }}"
buffers:
  x: {{type: f32, init: [16777216]}}
steps:
  - dispatch: {{groups: [1], args: [x]}}
  - expect: {{of: x, equals: 16777216}}
"""


@pytest.mark.parametrize(
    ("lacking", "fault"), [("", "driver"), ("shaderRoundingModeRTEFloat32", "expectation")]
)
def test_a_device_without_a_rounding_mode_may_round_either_way(write_case, lacking, fault):
    driver = Way().behaving(lacking=frozenset({lacking})).executor()
    rounded_up = driver.run(casefiles.load(write_case(ROUNDS.format("2.0f"))))
    failure = Failure(Status.FAIL, rounded_up.message, [each.witness for each in rounded_up.mismatches])
    assert diagnose(casefiles.load(write_case(ROUNDS.format("0.5f"))), failure, 30, driver).fault == fault


WAITS = "if (n == 7) atomicAdd(given[0], 1); else while (atomicOr(given[0], 0) == 0); made[n] = 1;"


def test_a_wait_may_lose_the_device_or_be_cut_short(kernel, executor, blame):
    lost = diagnose(kernel(WAITS), Failure(Status.CRASH), 30, executor)
    cut_short = blame(WAITS, "made[n] = 0;", expect="equals: 1")
    assert lost == cut_short
    assert lost.fault == "unknown" and "waits for another" in lost.message


def test_a_counted_loop_of_idle_atomics_is_no_wait_in_another_order(blame):
    body = "for (int k = 0; k < 9; k++) atomicOr(given[0], 0); made[n] = 1;"
    assert blame(body, "made[n] = 0;", expect="equals: 1").fault == "driver"


@pytest.mark.parametrize("access", ["made[at] = 1;", "made[n] = given[at];"])
@pytest.mark.parametrize("status", [Status.CRASH, Status.FAIL])
def test_an_address_that_is_left_open_may_be_out_of_bounds(kernel, executor, status, access):
    case = kernel(f"uint at = uint(abs(sin(given[n] + 1000)) * 7); {access}", **FLOATS)
    fault, message = diagnose(case, Failure(status), 30, executor)
    assert fault == "unknown" and "case.yaml:12 a branch or an address" in message


PADDED = {
    "declarations": "layout(binding = 2) buffer Padded { uint words[]; };",
    "more": "  padded: {type: uvec3, count: 2, init: 1}",
    "bind": ", 2: padded",
}


def test_padding_may_hold_anything(kernel, on_reference, blame):
    body, parts = "made[n] = words[3] >> 1;", PADDED | {"expect": "at_least: 1"}
    assert on_reference(kernel(body, **parts)).status == "Fail"
    assert blame(body, **parts).fault == "expectation"


def test_padding_excuses_no_difference_between_two_buffers(blame):
    more = f"{PADDED['more']}\n  twin: {{type: uvec3, count: 2, init: 1}}"
    parts = PADDED | {"more": more, "expect": "at_least: 0}\n  - expect: {of: padded, same_as: twin"}
    assert (
        blame("made[n] = words[0] = 1;", "made[n] = words[0] = 2;", size=1, groups=1, **parts).fault
        == "driver"
    )
