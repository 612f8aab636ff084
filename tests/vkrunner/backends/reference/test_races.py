"""Data races, by the memory model."""

import re

import pytest

SHARED = {"declarations": "shared uint tile[4]; shared uint total;"}
SCOPES = {"extensions": "GL_KHR_memory_scope_semantics"}
MODEL = {"extensions": "#pragma-use_vulkan_memory_model GL_KHR_memory_scope_semantics"}
SUBGROUP = SHARED | {"extensions": "GL_KHR_shader_subgroup_basic"}


def message_passing(sender, receiver, release, acquire):
    """The receiver spins until the sender has raised a flag, and then reads what was sent."""
    return f"""
        if (n == {receiver}) {{ while ({acquire[0]} == 0); {acquire[1]} made[0] = given[1]; }}
        else if (n == {sender}) {{ given[1] = 42; {release} }}
    """


def atomic(verb, scope, semantics, value=""):
    return (
        f"atomic{verb}(given[0], {value}gl_Scope{scope}, gl_StorageSemanticsBuffer, gl_Semantics{semantics})"
    )


RELEASE, ACQUIRE = (
    atomic("Store", "Device", "Release", "1u, ") + ";",
    (atomic("Load", "Device", "Acquire"), ""),
)
NEAR_RELEASE, NEAR_ACQUIRE = (
    RELEASE.replace("Device", "Workgroup"),
    (ACQUIRE[0].replace("Device", "Workgroup"), ""),
)
FENCED_RELEASE = "memoryBarrierBuffer(); atomicExchange(given[0], 1);"
FENCED_ACQUIRE = ("atomicOr(given[0], 0)", "memoryBarrierBuffer();")


def across_barrier(*semantics):
    """Each invocation writes before a barrier with these semantics, and reads its neighbour's after it."""
    mask = " | ".join(f"gl_Semantics{name}" for name in semantics)
    barrier = f"controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, {mask});"
    return f"made[n] = n + 1; {barrier} given[n] = made[n ^ 1];"


NONPRIVATE = MODEL | {"qualifier": "nonprivate"}
LATE_ACQUIRE = "memoryBarrierBuffer(); given[n] ="
TWO_READS = "uint x = 0; if (l == 1) x = given[0]; {} if (l == 0) given[0] += 7; made[n] = x;"
SAMPLED_AND_STORED = {
    "declarations": "layout(binding = 2) uniform usampler2D sampled; "
    "layout(binding = 3, r32ui) uniform uimage2D stored;",
    "more": "images:\n  picture: {format: R32_UINT, size: [8, 2], init: x}\nsamplers:\n  plain: {}",
    "bind": ", 2: {resource: picture, sampler: plain}, 3: picture",
}
SAMPLE = "made[n] = textureLod(sampled, vec2(0), 0).x;"

RACES = [
    (across_barrier("AcquireRelease", "MakeAvailable"), NONPRIVATE),
    (across_barrier("AcquireRelease", "MakeVisible"), NONPRIVATE),
    (across_barrier("Release"), MODEL),
    (message_passing(5, 0, RELEASE, ACQUIRE), MODEL | {"qualifier": "workgroupcoherent"}),
    (TWO_READS.format("memoryBarrierBuffer();"), {"groups": 1}),
    (TWO_READS.format("barrier();"), {"groups": 1}),
    ("tile[l] = n; if (l == 0) subgroupBarrier(); else subgroupBarrier(); made[n] = tile[l ^ 1];", SUBGROUP),
    ("if (n == 0) made[0] = given[1]; else atomicCompSwap(given[1], 1, 9);", {}),
    (f"imageStore(stored, ivec2(n, 0), uvec4(9)); {SAMPLE}", SAMPLED_AND_STORED),
    ("made[n / 2] = n;", {}),
    ("if (n == 0) made[0] = 1; memoryBarrierBuffer(); if (n == 1) { made[0] = 1; made[0] = 2; }", {}),
    ("made[l] = n;", {}),
    ("made[n] = n + 1; given[n] = made[n ^ 1];", {}),
    ("uint x = given[0]; if (n == 7) given[0] = 5; made[n] = x;", {}),
    ("uint x = given[0]; if (n == 0) given[0] = 5; made[n] = x;", {}),
    ("made[0] += 1;", {}),
    ("atomicAdd(made[0], 1); given[n] = made[0];", {}),
    ("made[n] = n + 1; barrier(); given[n] = made[n ^ 1];", {}),
    ("made[n] = n + 1; barrier(); memoryBarrierBuffer(); given[n] = made[n ^ 1];", {}),
    ("made[n] = n + 1; memoryBarrierBuffer(); given[n] = made[n ^ 1];", {}),
    ("made[n] = n + 1; memoryBarrierBuffer(); barrier(); given[n] = made[n ^ 4];", {}),
    ("tile[l] = n; barrier(); made[n] = tile[l ^ 1]; tile[l] = 9;", SHARED),
    ("atomicAdd(made[0], 1u, gl_ScopeWorkgroup, 0, 0);", SCOPES),
    (message_passing(5, 0, RELEASE, ("atomicOr(given[0], 0)", "")), SCOPES),
    (message_passing(5, 0, "atomicExchange(given[0], 1);", ACQUIRE), SCOPES),
    (message_passing(5, 0, "memoryBarrierShared(); atomicExchange(given[0], 1);", FENCED_ACQUIRE), {}),
    (message_passing(5, 0, "groupMemoryBarrier(); atomicExchange(given[0], 1);", FENCED_ACQUIRE), {}),
    (message_passing(5, 0, RELEASE + " given[1] = 43;", ACQUIRE), SCOPES),
    (message_passing(5, 0, FENCED_RELEASE, FENCED_ACQUIRE), {"qualifier": ""}),
    (message_passing(1, 0, RELEASE, ACQUIRE), MODEL | {"qualifier": ""}),
]

NO_RACES = [
    (across_barrier("AcquireRelease", "MakeAvailable", "MakeVisible"), NONPRIVATE),
    (across_barrier("AcquireRelease"), MODEL),
    (across_barrier("Release").replace("given[n] =", LATE_ACQUIRE), MODEL),
    (TWO_READS.format("memoryBarrierBuffer(); barrier();"), {"groups": 1}),
    ("tile[l] = n; if (l < 2) { subgroupBarrier(); made[n] = tile[l ^ 1]; }", SUBGROUP),
    ("if (n == 0) made[0] = given[1]; else atomicCompSwap(given[1], 77, 9);", {}),
    (f"imageStore(stored, ivec2(n, 1), uvec4(9)); {SAMPLE}", SAMPLED_AND_STORED),
    ("made[n] = given[0] + given[n ^ 1];", {}),
    ("made[0] = 7;", {}),
    ("if (n == 0) made[0] = 1; memoryBarrierBuffer(); if (n == 1) { made[0] = 1; made[0] = 1; }", {}),
    ("atomicAdd(made[0], 1); atomicMax(made[0], n);", {}),
    ("made[n] = n + 1; memoryBarrierBuffer(); barrier(); given[n] = made[n ^ 1];", {"qualifier": ""}),
    ("tile[l] = n; barrier(); made[n] = tile[l ^ 1]; barrier(); tile[l] = 9;", SHARED),
    ("if (l == 0) total = 0; barrier(); atomicAdd(total, n); barrier(); made[n] = total;", SHARED),
    ("tile[l] = n; subgroupBarrier(); made[n] = tile[l ^ 1];", SUBGROUP),
    ("atomicAdd(made[n / 4], 1u, gl_ScopeWorkgroup, 0, 0);", SCOPES),
    (message_passing(5, 0, RELEASE, ACQUIRE), SCOPES),
    (message_passing(0, 5, RELEASE, ACQUIRE), MODEL),
    (message_passing(1, 0, NEAR_RELEASE, NEAR_ACQUIRE), SCOPES),
    (message_passing(5, 0, FENCED_RELEASE, FENCED_ACQUIRE), {}),
    (message_passing(5, 0, FENCED_RELEASE, ACQUIRE), SCOPES),
]


@pytest.mark.parametrize(("body", "parts"), RACES)
def test_a_race_names_both_accesses(kernel, on_reference, body, parts):
    outcome = on_reference(kernel(body, **parts), seconds=10)
    assert outcome.undefined and "a data race on byte" in outcome.message, outcome.message
    first, second = re.findall(r"case.yaml:\d+: (invocation \(\d, 0, 0\)) (?:reads|writes)", outcome.message)
    assert first != second


@pytest.mark.parametrize("order", [{}, {"staggered": True}, {"staggered": True, "backwards": True}])
@pytest.mark.parametrize(("body", "parts"), NO_RACES)
def test_ordered_accesses_do_not_race(kernel, on_reference, body, parts, order):
    outcome = on_reference(kernel(body, **parts), seconds=10, **order)
    assert outcome.status == "Pass", outcome.message


@pytest.mark.parametrize(
    ("block", "body", "status"),
    [
        ("uniform", "made[0] = 5; given[0] = again.x;", "Error"),
        ("restrict buffer", "made[0] = 5; given[0] = again.x;", "Error"),
        ("restrict buffer", "atomicAdd(again.x, 5); given[0] = made[0];", "Error"),
        ("buffer", "made[0] = 5; given[0] = again.x;", "Error"),  # glslang decorates nothing Aliased
        ("buffer", "made[0] = 5; again.x = 6;", "Error"),
        ("buffer", "made[0] = again.x + 5;", "Pass"),
        ("uniform", "made[0] = 5; given[0] = again.y;", "Pass"),
        ("uniform", "made[0] = again.x + 5;", "Pass"),
    ],
)
def test_a_write_need_not_show_through_a_descriptor_that_does_not_alias(
    kernel, on_reference, block, body, status
):
    parts = {"declarations": f"layout(binding = 2) {block} Again {{ uvec4 again; }};", "bind": ", 2: made"}
    outcome = on_reference(kernel(body, size=1, groups=1, count=4, **parts))
    assert (outcome.status, "two variables" in outcome.message) == (status, status == "Error")


def test_a_subgroup_barrier_orders_only_its_subgroup(kernel, on_reference):
    case = kernel("tile[l] = n; subgroupBarrier(); made[n] = tile[l ^ 2];", **SUBGROUP)
    assert [on_reference(case, size).status for size in (2, 4)] == ["Error", "Pass"]


def test_a_race_is_found_across_batches(kernel, on_reference):
    outcome = on_reference(kernel("made[n % 65536] = n;", size=256, groups=257))
    assert "invocation (0, 0, 0) writes" in outcome.message
    assert "invocation (65536, 0, 0) writes" in outcome.message


def test_neighbouring_bytes_do_not_race(kernel, on_reference):
    parts = {
        "extensions": "GL_EXT_shader_explicit_arithmetic_types GL_EXT_shader_8bit_storage",
        "bind": ", 2: made",
    }
    body = "bytes[n] = uint8_t(1); if (n == 8) given[0] = made[2];"
    declarations = "layout(binding = 2) buffer B { uint8_t bytes[]; };"
    assert on_reference(kernel(body, declarations=declarations, **parts)).status == "Pass"
    assert on_reference(kernel(body, declarations=declarations, groups=3, **parts)).undefined


def test_a_lock_orders_what_it_guards(kernel, on_reference):
    body = """
        while (atomicCompSwap(given[0], 0, 1) != 0);
        memoryBarrierBuffer();
        made[0] += n;
        memoryBarrierBuffer();
        atomicExchange(given[0], 0);
    """
    outcome = on_reference(kernel(body, size=16, expect="equals: [496], count: 1"), seconds=10)
    assert (outcome.status, outcome.trace.waited) == ("Pass", True), outcome.message


@pytest.mark.parametrize(("release", "status"), [("memoryBarrierBuffer();", "Pass"), ("", "Error")])
def test_the_last_workgroup_may_read_what_all_others_have_released(kernel, on_reference, release, status):
    body = f"""
        given[n + 1] = 1;
        {release}
        barrier();
        if (l == 0) {{ memoryBarrierBuffer(); is_last = atomicAdd(given[0], 1) == 69; }}
        if (l == 0) memoryBarrierBuffer();
        barrier();
        if (is_last) for (uint k = l; k < 70 * 256; k += 256) atomicAdd(made[0], given[k + 1]);
    """
    # There are more workgroups than one batch holds.
    parts = {"size": 256, "groups": 70, "count": 17921, "expect": "equals: [17920], count: 1"}
    outcome = on_reference(kernel(body, declarations="shared bool is_last;", **parts))
    assert (outcome.status, outcome.undefined) == (status, status == "Error"), outcome.message


@pytest.mark.parametrize(("scope", "status"), [("Device", "Pass"), ("Workgroup", "Error")])
def test_knowledge_passes_through_a_third_invocation_in_scope(kernel, on_reference, scope, status):
    body = f"""
        if (n == 0) {{ given[2] = 42; {NEAR_RELEASE} }}
        if (n == 1) {{
          while ({NEAR_ACQUIRE[0]} == 0);
          memoryBarrier(gl_Scope{scope}, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
          atomicExchange(given[1], 9);
        }}
        if (n == 7) {{ while (atomicOr(given[1], 0) != 9); memoryBarrierBuffer(); made[0] = given[2]; }}
    """
    outcome = on_reference(kernel(body, expect="equals: [42], count: 1", **SCOPES), seconds=10)
    assert (outcome.status, outcome.undefined) == (status, status == "Error"), outcome.message
