"""What `--bless` and `reduce` learn from the other ways in which the reference can run."""

import pytest

from vkrunner.authoring.truth import Truth
from vkrunner.execute.ways import Way
from vkrunner.model.settings import Behaviour
from vkrunner.triage.reduce.jobs import UNFOUNDED, Bless, FindAssumptions

SUBGROUPS = {"extensions": "GL_KHR_shader_subgroup_arithmetic", "size": 32, "groups": 1}
ROWS = SUBGROUPS | {"declarations": "layout(local_size_y = 2) in;", "count": 64}
ADDRESS = {
    "extensions": "GL_EXT_buffer_reference GL_EXT_buffer_reference_uvec2",
    "declarations": "layout(buffer_reference) buffer P { uint words[]; }; "
    "layout(binding = 2) buffer A { P start; };",
    "more": '  pointer: {type: u64, init: ["device_address(given)"]}',
    "bind": ", 2: pointer",
}


def asking_for(subgroup):
    return SUBGROUPS | {"options": f", subgroup: {{{subgroup}}}"}


@pytest.mark.parametrize(
    ("body", "parts", "is_chosen"),
    [
        ("made[n] = subgroupAdd(1);", asking_for("size: 8"), False),
        ("made[n] = subgroupAdd(1);", asking_for("size: max"), True),
        ("made[n] = start.words[n];", ADDRESS, False),
        ("made[n] = uvec2(start).x;", ADDRESS, True),
        ("made[n] = uvec2(start).y;", ADDRESS, True),
    ],
)
def test_what_differs_between_devices_is_not_blessed(kernel, executor, body, parts, is_chosen):
    [outcome] = Truth(kernel(body, **parts), executor, 30).at({1: ["made"]})
    words = outcome.latitudes["made"].chosen.reshape(-1, 4).any(axis=1)
    assert set(words.tolist()) == {is_chosen}


def test_a_sum_that_every_subgroup_size_rounds_otherwise_is_blessed_with_room_for_all(kernel, executor):
    body = """
        float part = subgroupAdd(given[n]);
        if (subgroupElect()) parts[gl_SubgroupID] = part;
        barrier();
        for (uint k = 0; k < gl_NumSubgroups && n == 0; k++) made[0] += parts[k];
        if (n == 1) made[1] = gl_SubgroupSize * 0.1;"""
    parts = SUBGROUPS | {"type": "float", "given": "i / 7", "declarations": "shared float parts[32];"}
    [outcome] = Truth(kernel(body, **parts), executor, 30).at({1: ["made"]})
    low, high, chosen = outcome.latitudes["made"]
    assert (chosen[:4].any(), chosen[4:8].any()) == (False, True)
    assert 496 / 7 - 0.01 < low.view("f4")[0] < 496 / 7 < high.view("f4")[0] < 496 / 7 + 0.01


@pytest.mark.parametrize(
    ("body", "parts", "is_evidence"),
    [
        ("made[n] = subgroupAdd(1);", SUBGROUPS, True),
        ("made[n] = subgroupAdd(1);", asking_for("size: max"), True),
        ("made[n] = subgroupAdd(1);", asking_for("varying: true"), False),
        ("made[n] = subgroupMax(7);", asking_for("varying: true"), True),
        ("made[l] = subgroupAdd(1);", ROWS, False),
        ("made[n] = start.words[n];", ADDRESS, True),
        ("made[n] = uvec2(start).x;", ADDRESS, False),
    ],
)
def test_what_a_driver_may_pick_is_no_evidence_against_it(kernel, capturing, body, parts, is_evidence):
    driver = Way().executor()
    driver.device = driver.device._replace(subgroup_sizes=(32, 16))
    _, case, trace = Bless(capturing(kernel(body, **parts)), Behaviour(bounds=True)).perform(driver)
    assumptions = FindAssumptions(case, trace, is_thorough=False).perform(driver)
    assert assumptions.isdisjoint(UNFOUNDED) == is_evidence
