"""What the reference says that Vulkan leaves open, held against the rules and against a real driver."""

import numpy as np
import pytest

from vkrunner import casefiles

FLOATS = {"type": "float", "size": 64, "given": "(random(1) - 0.5) * 6"}
FORMULAS = [
    "x + y * x",
    "x / (abs(y) + 0.1)",
    "sin(x) * cos(y)",
    "exp(x) - exp2(y)",
    "log(abs(x) + 0.01) + sqrt(abs(y))",
    "pow(abs(x) + 0.1, y)",
    "atan(x, y) + tanh(x)",
    "fract(x * 3.3) + mod(x, 0.7)",
    "mix(x, y, 0.3) + smoothstep(-1.0, 2.0, x)",
    "length(vec3(x, y, 1)) * normalize(vec2(x, y)).x",
    "dot(vec4(x, y, 2, x), vec4(y, y, x, 0.1))",
    "determinant(mat3(x, y, 1, 2, x, y, y, 3, x))",
    "unpackHalf2x16(packHalf2x16(vec2(x, y))).x",
    "x * 1.1 < y ? x * y : float(int(y * 7.7))",
]


def passed(outcome):
    if "this glslang lacks" in outcome.message:
        pytest.skip(outcome.message)
    assert outcome.status == "Pass", outcome.message
    return outcome


@pytest.fixture
def latitude(kernel, on_reference, capturing):
    def find(body, **parts):
        outcome = passed(on_reference(capturing(kernel(body, **parts)), bounds=True))
        low, high, chosen = outcome.latitudes["made"]
        dtype = np.float32 if parts.get("type") == "float" else np.uint32
        return low.view(dtype), high.view(dtype), chosen.reshape(-1, 4).any(axis=1)

    return find


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_driver_stays_within_bounds_that_are_narrow(kernel, capturing, executor, latitude, formula):
    body = f"float x = given[n], y = given[n ^ 1]; made[n] = {formula};"
    low, high, chosen = latitude(body, **FLOATS)
    got = executor.run(capturing(kernel(body, **FLOATS))).buffers["made"].view(np.float32)
    assert np.all(chosen | ((low <= got) & (got <= high)))
    assert chosen.mean() < 0.05
    assert np.max(high - low) > 0 and np.median(high - low) < 0.01


def test_a_sum_is_exact_or_one_of_two_neighbours(latitude):
    low, high, _ = latitude("made[n] = given[n] + 16777212.0;", type="float")
    assert (low - 16777212).tolist() == [0, 1, 2, 3, 4, 4, 6, 6]
    assert (high - 16777212).tolist() == [0, 1, 2, 3, 4, 6, 6, 8]


def test_a_quotient_may_be_off_by_two_and_a_half_ulp(latitude):
    low, high, _ = latitude("made[n] = 3.0 / given[2];", type="float")
    assert (low[0], high[0]) == (1.5 - 2 * 2**-23, 1.5 + 2 * 2**-23)


def test_a_sine_is_bounded_only_up_to_pi(latitude):
    low, high, chosen = latitude("made[n] = sin(given[n]);", type="float")
    assert chosen.tolist() == [False] * 4 + [True] * 4
    assert (low[0], high[0]) == (-(2**-11), 2**-11)


def test_a_subnormal_may_be_flushed(latitude):
    low, high, _ = latitude("made[n] = given[1] * 1e-20 * 1e-20;", type="float")
    assert low[0] == 0 < high[0]


def test_an_infinity_is_not_promised(latitude):
    assert latitude("made[n] = 1.0 / given[n];", type="float")[2].tolist() == [True] + [False] * 7


@pytest.mark.parametrize(
    ("body", "chosen"),
    [
        ("atomicAdd(made[0], n); atomicMax(made[1], n);", "........"),
        ("made[n] = atomicAdd(given[n], 1);", "........"),
        ("made[n] = n < 2 ? atomicAdd(given[0], 1) : n;", "xx......"),
        ("atomicExchange(made[3], n);", "...x...."),
        ("atomicAdd(made[2], 1); atomicMin(made[2], 5);", "..x....."),
        ("if (n == 0) made[0] = atomicOr(given[0], 0); if (n == 7) atomicAdd(given[0], 1);", "x......."),
        ("made[atomicAdd(given[0], 1)] = n;", "xxxxxxxx"),
        ("if (atomicAdd(given[0], 1) == 0) made[n] = 1;", "xxxxxxxx"),
        ("uint x = 0; if (n < 3 && atomicAdd(given[0], 1) == 0) x = 1; made[n] = x;", "xxx....."),
        ("uint x = 0; if (given[n] / 3.0 > 1.0) x = 1; made[n] = x;", "...x...."),
        ("made[n] = uint(given[n] / 3.0);", "...x..x."),
        ("mediump uint x = given[n] * 100; made[n] = x * x;", "...xxxxx"),
        ("mediump int x = int(given[n]) * -8192; made[n] = uint(-x);", "....xxxx"),
        ("mediump float x = 2045 + given[n]; made[n] = uint(x);", "....x.x."),
        ("float whole; made[n] = floatBitsToUint(modf(uintBitsToFloat(given[n]), whole));", ".xxxxxxx"),
    ],
)
def test_the_drivers_choice_spreads_as_far_as_it_can(latitude, body, chosen):
    assert "".join(".x"[flag] for flag in latitude(body)[2].tolist()) == chosen


def test_a_relaxed_float_may_be_rounded_to_a_half(latitude):
    low, high, _ = latitude("mediump float x = given[n]; made[n] = x;", type="float", given="2048 + i")
    assert (low[:3].tolist(), high[:3].tolist()) == ([2048, 2048, 2050], [2048, 2050, 2050])


@pytest.mark.parametrize("use", ["groups: [1], push: given", "indirect: given, push: made"])
def test_a_choice_reaches_a_later_dispatch(kernel, on_reference, capturing, use):
    body = "if (later) made[0] = pushed; else given[0] = uint(given[3] / 3.0);"
    declarations = (
        "layout(constant_id = 0) const bool later = false; layout(push_constant) uniform P { uint pushed; };"
    )
    second = f"{use}, specialization: {{0: true}}"
    bind = f"}}}}\n  - dispatch: {{{second}, bind: {{0: given, 1: made"
    parts = {"options": ", push: made", "bind": bind, "size": 1, "groups": 1, "count": 4}
    outcome = on_reference(capturing(kernel(body, declarations=declarations, **parts)), bounds=True)
    assert outcome.latitudes["made"].chosen[0], outcome.message


def test_an_integer_that_its_texel_cannot_hold_may_be_clamped_or_cut(latitude):
    parts = {
        "declarations": "layout(binding = 2, rgba8ui) uniform uimage2D picture;",
        "more": "images:\n  picture: {format: R8G8B8A8_UINT, size: [8, 1], init: 0}",
        "bind": ", 2: picture",
    }
    body = "imageStore(picture, ivec2(n, 0), uvec4(250 + n)); made[n] = imageLoad(picture, ivec2(n, 0)).x;"
    assert latitude(body, **parts)[2].tolist() == [False] * 6 + [True] * 2


def test_a_total_after_a_barrier_is_exact(latitude):
    body = "if (l == 0) total = 0; barrier(); atomicAdd(total, n); barrier(); made[n] = total;"
    low, _, chosen = latitude(body, declarations="shared uint total;")
    assert (low.tolist(), chosen.any()) == ([6] * 4 + [22] * 4, False)


@pytest.mark.parametrize("size", [1, 2, 4, 8, 16, 32, 64, 128])
def test_subgroups_have_any_size(kernel, on_reference, size):
    body = "made[n] = subgroupInclusiveAdd(1) + 1000 * subgroupBallotBitCount(subgroupBallot(true));"
    extensions = "GL_KHR_shader_subgroup_arithmetic GL_KHR_shader_subgroup_ballot"
    expect = f"equals: i % {size} + 1 + 1000 * {size}"
    outcome = on_reference(kernel(body, extensions=extensions, size=128, expect=expect), size)
    assert (outcome.status, outcome.trace.uses_subgroup_size) == ("Pass", True), outcome.message


SUM = "made[n] = subgroupAdd(1);"
BY_SUBGROUP, MAXIMAL = "[[subgroup_uniform_control_flow]]", "[[maximally_reconverges]]"
EXTENSIONS = {BY_SUBGROUP: "GL_EXT_subgroup_uniform_control_flow", MAXIMAL: "GL_EXT_maximal_reconvergence"}
CONTINUES = "for (uint k = 0; k < 2; k++) { if (n == 0 && k == 0) continue; %s }"
FALLS_THROUGH = "switch (n) { case 0: given[n] = 0; case 1: %s }"
LEAVES_IN_TURN = f"for (uint k = 0;; k++) if (k == l % 2) {{ {SUM} break; }}"


@pytest.mark.parametrize(
    ("body", "attribute", "chosen"),
    [
        (f"if (l == 0) given[n] = 0; {SUM}", "", "........"),
        (f"if (n == 7) return; {SUM}", "", "........"),
        (f"if (n == 7) return; if (l == 0) given[n] = 0; {SUM}", "", "....xx.."),
        (f"if (n == 7) return; if (l == 0) given[n] = 0; {SUM}", BY_SUBGROUP, "........"),
        (CONTINUES % SUM, "", "xx......"),
        (CONTINUES % SUM, BY_SUBGROUP, "xx......"),
        (CONTINUES % SUM, MAXIMAL, "........"),
        (CONTINUES % "" + SUM, "", "........"),
        (FALLS_THROUGH % SUM, "", "xx......"),
        (FALLS_THROUGH % SUM, MAXIMAL, "xx......"),
        (FALLS_THROUGH % "given[n] = 1;" + SUM, "", "........"),
        (FALLS_THROUGH % "given[n] = 1;" + SUM, MAXIMAL, "........"),
        (f"switch (n) {{ case 0: break; default: {SUM} }}", MAXIMAL, "..xxxxxx"),
        (f"returns_early(n); {SUM}", "", "xx......"),
        (f"returns_early(n); if (given[7] == 7) given[n % 7 + 8] = 1; {SUM}", "", "xx......"),
        (f"returns_early(n); {SUM}", MAXIMAL, "........"),
        (f"returns_early(n); barrier(); {SUM}", "", "........"),
        (f"if (given[7] == 7) returns_early(n); {SUM}", "", "........"),
        ("returns_early(n); subgroupBarrier(); made[n] = 1;", "", "xxxxxxxx"),
        (LEAVES_IN_TURN, "", "xxxxxxxx"),
        (LEAVES_IN_TURN, MAXIMAL, "........"),
    ],
)
def test_only_what_entered_a_construct_together_surely_reconverges(
    kernel, on_reference, capturing, body, attribute, chosen
):
    case = kernel(
        body,
        count=16,
        extensions=f"GL_KHR_shader_subgroup_arithmetic {EXTENSIONS.get(attribute, '')}",
        declarations=f"void main() {attribute}; void returns_early(uint n) {{ if (n == 0) return; }}",
    )
    outcome = passed(on_reference(capturing(case), subgroup_size=2, bounds=True))
    flags = outcome.latitudes["made"].chosen[:32:4]
    assert "".join(".x"[flag] for flag in flags.tolist()) == chosen


@pytest.mark.parametrize(
    ("body", "feature", "chosen"),
    [
        ("made[n] = given[n];", "robustBufferAccess", "........"),
        ("made[n] = given[n + 1];", "robustBufferAccess", "...xxxxx"),
        ("made[n] = given[n]; if (given[8] == 9) return;", "robustBufferAccess", "....xxxx"),
        ("made[n] = given[n]; given[99] = 1;", "robustBufferAccess", "xxxxxxxx"),
        ("made[n] = given[n + 1];", "robustBufferAccess2", "........"),
        ("given[n + 8] = 5; made[n] = given[n + 8 * (n % 2)];", "robustBufferAccess2", ".x.x.x.x"),
        ("made[n] = rows[3 * n].x;", "robustBufferAccess2", ".xxxxx.."),
        ("made[n] = texelFetch(texels, int(n) + 1).x;", "robustBufferAccess", "...xxxxx"),
        ("made[n] = texelFetch(texels, int(n) + 1).x;", "robustBufferAccess2", "........"),
    ],
)
def test_robustness_leaves_the_end_of_a_range_open(latitude, body, feature, chosen):
    parts = {"more": f"requires: [{feature}]"}
    if "rows" in body:
        parts |= {
            "extensions": "GL_EXT_uniform_buffer_unsized_array",
            "declarations": "layout(binding = 2) uniform U { uvec4 rows[]; };",
            "bind": ", 2: given",
        }
    if "texels" in body:
        parts = {
            "declarations": "layout(binding = 2) uniform usamplerBuffer texels;",
            "more": f"  texels: {{format: R32_UINT, count: 8, init: 1}}\n{parts['more']}",
            "bind": ", 2: texels",
        }
    assert "".join(".x"[flag] for flag in latitude(body, **parts)[2].tolist()) == chosen


def test_a_read_may_come_after_a_write_through_another_descriptor(latitude):
    parts = {"declarations": "layout(binding = 2) buffer Again { uint again[]; };", "bind": ", 2: given"}
    chosen = latitude("uint old = given[n]; if (n < 2) again[n] = 9; made[n] = old;", **parts)[2]
    assert chosen.tolist() == [True] * 2 + [False] * 6


TWO_NAMES = """\
shaders:
  main:
    spirv: |
      OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
      OpDecorate %Block BufferBlock
      OpMemberDecorate %Block 0 Offset 0
      OpDecorate %made DescriptorSet 0
      OpDecorate %made Binding 0
      OpDecorate %written {decoration}
      OpDecorate %read {decoration}
      %void = OpTypeVoid
      %u32 = OpTypeInt 32 0
      %zero = OpConstant %u32 0
      %one = OpConstant %u32 1
      %Block = OpTypeStruct %u32
      %to_block = OpTypePointer Uniform %Block
      %to_word = OpTypePointer Uniform %u32
      %to_own = OpTypePointer Private %u32
      %made = OpVariable %to_block Uniform
      %first = OpVariable %to_own Private %zero
      %second = OpVariable %to_own Private %zero
      %Main = OpTypeFunction %void
      %Helper = OpTypeFunction %void %to_own %to_own
      %helper = OpFunction %void None %Helper
      %written = OpFunctionParameter %to_own
      %read = OpFunctionParameter %to_own
      %body = OpLabel
      OpStore %written %one
      %value = OpLoad %u32 {source}
      %word = OpAccessChain %to_word %made %zero
      OpStore %word %value
      OpReturn
      OpFunctionEnd
      %main = OpFunction %void None %Main
      %start = OpLabel
      %nothing = OpFunctionCall %void %helper %first {argument}
      OpReturn
      OpFunctionEnd
buffers:
  made: {{type: u32, count: 1}}
steps:
  - dispatch: {{groups: [1], bind: {{0: made}}}}
  - expect: {{of: made, at_most: 1}}
"""


@pytest.mark.parametrize(
    ("decoration", "argument", "source", "is_chosen"),
    [
        ("Restrict", "%second", "%read", False),
        ("Restrict", "%first", "%read", True),
        ("Restrict", "%second", "%first", True),
        ("Aliased", "%first", "%read", False),
    ],
)
def test_parameters_must_say_that_they_alias(
    write_case, on_reference, capturing, decoration, argument, source, is_chosen
):
    case = casefiles.load(
        write_case(TWO_NAMES.format(decoration=decoration, argument=argument, source=source))
    )
    assert on_reference(capturing(case), bounds=True).latitudes["made"].chosen.any() == is_chosen


def test_packing_clamps_a_huge_number_exactly(latitude):
    low, _, chosen = latitude("made[n] = packUnorm2x16(vec2(given[1] * 3e38, given[1] * -1e30));")
    assert (low[0], chosen.any()) == (0xFFFF, False)


def test_the_clock_is_the_drivers_choice(latitude):
    assert latitude("made[n] = clock2x32ARB().x;", extensions="GL_ARB_shader_clock")[2].all()
