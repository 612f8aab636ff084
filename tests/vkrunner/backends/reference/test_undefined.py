"""Each kind of undefined behaviour is found, and its nearest defined neighbour is not."""

import re

import pytest

SUBGROUPS = (
    "GL_KHR_shader_subgroup_shuffle GL_KHR_shader_subgroup_ballot GL_KHR_shader_subgroup_shuffle_relative"
)
IMAGE = {
    "declarations": "layout(binding = 2, r32ui) uniform uimage2D picture;",
    "more": "images:\n  picture: {format: R32_UINT, size: [8, 2], init: x}",
    "bind": ", 2: picture",
}
TEXTURE = IMAGE | {
    "declarations": "layout(binding = 2) uniform usampler2D picture;",
    "more": IMAGE["more"] + "\nsamplers:\n  plain: {}",
    "bind": ", 2: {resource: picture, sampler: plain}",
}
FLOATS = {"type": "float"}
BLOCKS = {
    "declarations": "layout(binding = 2) buffer B { uint words[]; } blocks[2];",
    "bind": ", 2: [given, given]",
}
BLANK = {
    "declarations": "layout(binding = 2) buffer B { uint blank[]; };",
    "more": "  blank: {type: u32, count: 8}",
    "bind": ", 2: blank",
}
POINTER = {
    "extensions": "GL_EXT_buffer_reference GL_EXT_shader_explicit_arithmetic_types_int64",
    "declarations": "layout(buffer_reference, buffer_reference_align = 4) buffer P { uint words[]; }; "
    "layout(binding = 2) buffer A { uint64_t start; };",
    "more": '  pointer: {type: u64, init: ["device_address(given)"]}',
    "bind": ", 2: pointer",
}
ROBUST_POINTER = POINTER | {"more": POINTER["more"] + "\nrequires: [robustBufferAccess2]"}
BLANK_PUSH = {
    "declarations": "layout(push_constant) uniform Push { uint pushed; };",
    "more": BLANK["more"],
    "options": ", push: blank",
}
QUADS = {
    "extensions": "GL_NV_compute_shader_derivatives",
    "declarations": "layout(derivative_group_linearNV) in;",
}

UNDEFINED = [
    (
        "made[n] = given[n + 1];",
        {},
        r"invocation \(7, 0, 0\).*reads out of bounds.*byte 32 of 'given', and it has 32",
    ),
    ("made[n + (1u << 30)] = 1;", {}, "writes out of bounds.*byte 4294967296"),
    (
        "made[n] = atomicAdd(given[n + 1], 1);",
        {"more": "requires: [robustBufferAccess2]"},
        "an atomic outside its buffer",
    ),
    ("made[n] = inverse(mat2(given[n], 2, 3, 2))[0][0];", {"type": "float"}, r"\(3, 0, 0\).*singular"),
    ("made[int(n) - 1] = 1;", {}, "index -1 is out of bounds"),
    ("atomicAdd(made[n + 8], 1);", {}, "changes memory out of bounds"),
    ("uint t[3] = uint[](1, 2, 3); made[n] = t[l];", {}, "index 3 is out of bounds for an array of 3"),
    ("uvec3 v = uvec3(n); v[l] = 1; made[n] = v.x;", {}, "index 3 is out of bounds for a vector"),
    ("made[n] = (uvec3(n) + given[0])[l];", {}, "index 3 is out of bounds for a vector"),
    ("made[n] = uint(mat3(n)[l].x);", {}, "index 3 is out of bounds"),
    (
        "made[n] = imageLoad(picture, ivec2(n, 2)).x;",
        IMAGE,
        r"texel \(0, 2\) is out of bounds for 'picture' \(8x2\)",
    ),
    (
        "made[n] = imageAtomicAdd(picture, ivec2(int(n) - 1, 0), 1);",
        IMAGE,
        r"texel \(-1, 0\) is out of bounds",
    ),
    ("made[n] = texelFetch(picture, ivec2(0), int(n)).x;", TEXTURE, "level 1 is out of bounds"),
    ("made[n] = textureSize(picture, int(n)).x;", TEXTURE, "the size of level 1"),
    ("uint unused = 9 % given[n]; made[n] = 1;", {}, "a division of 9 by zero"),
    ("uint x; uint unused = x / given[n]; made[n] = 1;", {}, "by zero"),
    ("made[n] = min(pushed, 5);", BLANK_PUSH, "memory that nothing has written"),
    ("made[n] = P(start).words[n + 1];", ROBUST_POINTER, "reads out of bounds"),
    ("made[n] = uint(int(given[1] << 31) / -int(given[1]));", {}, "-2147483648 by -1, which overflows"),
    ("made[n] = uint(-int(given[n]) % 3);", {}, "the remainder of -1 and 3"),
    ("made[n] = uint(int(given[n] * 1e9));", {}, "a conversion of 3e.09 to int32"),
    ("made[n] = 1u << (given[n] + 25);", {}, r"writes an undefined value to 'made': a shift of 1 by 32"),
    ("made[n] = given[1u << (given[n] + 32) & 1];", {}, "pointer that is undefined: a shift"),
    ("uint x; if (x > 0) made[n] = 1;", {}, "a branch depends on an undefined value: 'x' is read before"),
    (
        "made[n] = 0; uint x; switch (x) { case 1: made[n] = 1; }",
        {},
        "a branch depends on an undefined value",
    ),
    ("uint t[4]; t[l] = 1; made[n] = t[0];", {}, r"invocation \(1, 0, 0\).*'t' is read before it is set"),
    ("made[n] = tile[l];", {"declarations": "shared uint tile[4];"}, "'tile' is read before it is set"),
    ("made[n] = own;", {"declarations": "uint own;"}, "'own' is read before it is set"),
    (
        "made[n] = f(true) + f(false);",
        {"declarations": "uint f(bool s) { uint x; if (s) x = 1; return x; }"},
        "'x'",
    ),
    (
        "made[n] = f(n);",
        {"declarations": "uint f(uint a) { if (a < 7) return 1; }"},
        r"invocation \(7, 0, 0\)",
    ),
    ("made[n] = sqrt(given[n] - 1);", FLOATS, r"sqrt\(-1.0\)"),
    ("made[n] = pow(given[n] - 2, 2.5);", FLOATS, r"pow\(-2.0, 2.5\)"),
    ("if (l == 3) return; barrier(); made[n] = 1;", {}, r"only 3 of the workgroup's 4.*barrier.*\(3, 0, 0\)"),
    (
        "if (l < 2) wait(); else wait(); made[n] = 1;",
        {"declarations": "void wait() { barrier(); }"},
        "barrier",
    ),
    ("for (uint k = 0; k < 2; k++) if (k == l % 2) barrier(); made[n] = 1;", {}, "barrier"),
    ("if (l < 2) made[n] = subgroupShuffle(n, 3);", {"extensions": SUBGROUPS}, "lane 3 .* not active"),
    ("made[n] = subgroupShuffleUp(n, 1);", {"extensions": SUBGROUPS}, "lane -1 .* not active"),
    ("if (l > 0) made[n] = subgroupBroadcast(n, 0);", {"extensions": SUBGROUPS}, "lane 0 .* not active"),
    ("made[n] = uint(subgroupInverseBallot(uvec4(l)));", {"extensions": SUBGROUPS}, "must be uniform"),
    ("bool b; if (l < 2) b = true; made[n] = subgroupBallot(b).x & 4;", {"extensions": SUBGROUPS}, "'b'"),
    ("uint x; made[n] = ((x << 8) + n) & 0x1ff;", {}, "'x'"),
    ("mat2 m; m[0] = vec2(1); m[1].x = 1; made[n] = (m * vec2(1)).y;", FLOATS, "'m'"),
    ("vec2 at; uint unused = textureLod(picture, at, 0).x; made[n] = 1;", TEXTURE, "addresses an image"),
    ("made[n] = blocks[l + 2].words[n];", BLOCKS, "index 2 is out of bounds for an array of 2 descriptors"),
    ("made[n] = blocks[l % 2].words[n];", BLOCKS, "picks descriptor 1 without NonUniform"),
    ("made[n] = blank[n];", BLANK, "memory that nothing has written"),
    ("atomicAdd(blank[0], 1); made[n] = 1;", BLANK, "memory that nothing has written"),
    ("made[n] = P(start).words[n + 1];", POINTER, "reads out of bounds.*byte 32 of 'given'"),
    ("made[n] = P(start + 2).words[0];", POINTER, "not aligned to 4 bytes"),
    ("made[n] = P(start - start).words[0];", POINTER, "at 0, the address of no resource"),
    ("if (l > 0) made[n] = uint(dFdx(float(n)));", QUADS, "not all of its quad"),
]

DEFINED = [
    ("bool b; if (l < 2) b = true; made[n] = subgroupBallot(b).x & 3;", {"extensions": SUBGROUPS}, "3"),
    ("uint x; made[n] = ((x << 8) + n) & 0xff;", {}, "i"),
    ("uint x; made[n] = bitfieldReverse(x << 16) >> 16;", {}, "0"),
    ("mat2 m; m[0] = vec2(1); m[1].x = 1; made[n] = (m * vec2(1)).x;", FLOATS, "2"),
    ("made[n] = blocks[gl_WorkGroupID.x].words[n];", BLOCKS, "i"),
    ("atomicExchange(blank[n], n); made[n] = atomicAdd(blank[n], 1);", BLANK, "i"),
    ("made[n] = P(start + 4 * n).words[0];", POINTER, "i"),
    ("made[n] = n < 7 ? given[n + 1] : 8;", {}, "i + 1"),
    ("imageStore(picture, ivec2(n, 2), uvec4(1)); made[n] = imageLoad(picture, ivec2(n, 1)).x;", IMAGE, "i"),
    ("uint x = 1u << (given[n] + 29); made[n] = n < 3 ? x >> 29 : 0;", {}, "2 ** i if i < 3 else 0"),
    ("uint x; uint y = x + 1; made[n] = n;", {}, "i"),
    ("uint x; bool set = n > 9; if (set) x = 1; if (set && x > 0) return; made[n] = n;", {}, "i"),
    ("uint x; made[n] = bitfieldInsert(x, n, 0, 8) & 0xff;", {}, "i"),
    ("uvec2 v; v.x = n; made[n] = (v * 2).x;", {}, "2 * i"),
    ("P p; p.a = n; P q = p; made[n] = q.a;", {"declarations": "struct P { uint a, b[99]; };"}, "i"),
    ("tile[l] = tile[l] + 1; made[n] = n;", {"declarations": "shared uint tile[4];"}, "i"),
    ("made[n] = uint(float(given[n]) - 0.5);", {}, "max(i - 1, 0)"),
    ("if (gl_WorkGroupID.x == 0) barrier(); made[n] = n;", {}, "i"),
    ("for (uint k = 0; k < l; k++) made[n]++; barrier();", {}, "i % 4"),
    (
        "uint up = subgroupShuffleUp(n, 1); made[n] = l > 0 ? up : n;",
        {"extensions": SUBGROUPS},
        "i - (i % 4 > 0)",
    ),
    ("made[n] = mix(7.0, sqrt(given[n] * 0 - 1), bool(n > 9));", FLOATS, "7"),
]


@pytest.mark.parametrize(("body", "parts", "says"), UNDEFINED)
def test_undefined_behaviour_is_an_error_at_its_line(kernel, on_reference, body, parts, says):
    outcome = on_reference(kernel(body, **parts))
    assert (outcome.status, outcome.undefined) == ("Error", True), outcome.message
    lines = "9" if "wait" in body else 11 + max(len(parts.get("extensions", "").split()), 1)
    assert re.match(rf"\S+case.yaml:{lines}: undefined behaviour.*{says}", outcome.message), outcome.message


@pytest.mark.parametrize(("body", "parts", "expected"), DEFINED)
def test_defined_behaviour_passes(kernel, on_reference, body, parts, expected):
    outcome = on_reference(kernel(body, expect=f'equals: "{expected}"', **parts))
    assert outcome.status == "Pass", outcome.message


def test_robustness_defines_a_read_outside_a_buffer(kernel, on_reference):
    expect = "equals: i + 4 if i < 4 else 0"
    case = kernel("made[n] = given[n + 4];", more="requires: [robustBufferAccess2]", expect=expect)
    assert on_reference(case).status == "Pass"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Three last = threes[2]; made[n] = last.a + last.c;", "6"),
        ("threes[2] = Three(1, 2, 3); made[n] = threes[2].b;", "2"),
    ],
)
def test_robustness_keeps_the_part_of_an_access_that_is_inside(kernel, on_reference, body, expected):
    parts = {
        "declarations": "struct Three { uint a, b, c; }; layout(binding = 2) buffer B { Three threes[]; };",
        "more": "requires: [robustBufferAccess2]",
        "bind": ", 2: given",
    }
    case = kernel(body, size=1, groups=1, count=8, expect=f"equals: [{expected}], count: 1", **parts)
    assert on_reference(case).status == "Pass"


def test_maintenance8_defines_a_negative_remainder(kernel, on_reference):
    case = kernel(
        "made[n] = uint(-int(given[n]) % 3);", more="requires: [maintenance8]", expect="equals: -i % 3"
    )
    assert on_reference(case).status == "Pass"


@pytest.mark.parametrize("limit", [{"seconds": 0.05}, {"most_instructions": 1000}])
def test_an_endless_loop_is_a_timeout(kernel, on_reference, limit):
    outcome = on_reference(kernel("while (given[0] == 0 && n == 5) made[n]++;"), **limit)
    assert outcome.status == "Timeout"
    assert re.search(r":12: invocation \(5, 0, 0\) is still running", outcome.message)


def test_the_log_survives_a_fault(kernel, on_reference):
    body = 'if (n == 2) debugPrintfEXT("%u of %v2f", n, vec2(1, 2)); made[n] = 1 / given[n];'
    outcome = on_reference(kernel(body, extensions="GL_EXT_debug_printf"))
    assert (outcome.undefined, outcome.log) == (True, ("2 of 1.000000, 2.000000",))
