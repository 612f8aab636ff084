import operator
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vkrunner import casefiles
from vkrunner.casefiles.amber.writer import script as amber_script
from vkrunner.casefiles.common.coverage import BASIC_COVERAGE
from vkrunner.casefiles.common.literals import literals
from vkrunner.casefiles.common.names import Names
from vkrunner.casefiles.common.numbers import Notation, parse_array
from vkrunner.casefiles.export.checks import Check
from vkrunner.casefiles.writing import WRITERS
from vkrunner.casefiles.yaml.writer.document import COVERAGE
from vkrunner.data.compare import Margins
from vkrunner.data.scalars import SCALARS
from vkrunner.errors import CaseError, Location, NotSupported
from vkrunner.model.pipelines import Binding

HERE = Location("case", 1)

# Copies the first four words, and leaves the fifth as it was.
COPY = """
shaders:
  main:
    glsl: |
      #version 450
      layout(binding = 0) buffer In {{ uint src[]; }};
      layout(binding = 1) buffer Out {{ uint dst[]; }};
      void main() {{ for (int k = 0; k < 4; k++) dst[k] = src[k]; }}
buffers:
  src: {{type: {kind}, init: [{values}]}}
  dst: {{type: {kind}, count: {count}}}
steps:
  - dispatch: {{groups: [1], bind: {{0: src, 1: dst}}}}
  - expect: {{of: dst, {check}}}
"""


def copying(kind, values, check):
    return COPY.format(kind=kind, values=values, count=20 // SCALARS[kind].itemsize, check=check)


@pytest.fixture
def converted(write_case):
    return lambda text, suffix: WRITERS[".amber" if suffix == ".yaml" else ".yaml"](
        casefiles.load(write_case(text, suffix))
    )


@pytest.fixture
def statuses(run_text, converted):
    """Of a case, of its conversion, and of that converted back."""

    def run(text, suffix):
        found = [run_text(text, suffix).status]
        for _ in range(2):
            text, suffix = converted(text, suffix), ".amber" if suffix == ".yaml" else ".yaml"
            found.append(run_text(text, suffix).status)
        return found

    return run


@pytest.mark.parametrize(
    ("kind", "values", "holds", "fails"),
    [
        ("i32", "1, -2, 3, 4", "at: 1, equals: [-2, 3]", "at: 3, equals: [4, 0]"),
        ("f32", "nan, inf, -0.0, 1e-45", "at: 0, equals: [nan, inf, 0, 1e-45]", "at: 3, equals: [inf]"),
        ("f32", "1, 2, 3, 4", "at: 0, equals: [1.0000002], ulp: 2", "at: 0, equals: [1.0000004], ulp: 2"),
        (
            "f32",
            "1, 2, 3, 4",
            "at: 0, equals: [1.5, 2.1], abs: [0.5, 0.2]",
            "at: 0, equals: [1.1, 2.5], abs: [0.5, 0.2]",
        ),
        ("f32", "1, 2, 3, 4", "at: 3, equals: [5], rel: 0.21", "at: 3, equals: [5], rel: 0.19"),
        ("f32", "1, 2, 3, 4", "at: 0, type: u8, equals: [0, 0, 128, 63]", "at: 0, type: u16, equals: [0, 1]"),
        ("f64", "1, 2", "at: 0, equals: [1, 2]", "at: 0, equals: [1.0000000001]"),
        ("f16", "6e-8, inf, 0.1, 3, 4, 5, 6, 7", "at: 0, equals: [6e-8, inf, 0.1]", "at: 0, equals: [0]"),
        (
            "u64",
            "9007199254740993, 1",
            "at: 0, equals: [9007199254740994], abs: 1",
            "at: 0, equals: [9007199254740995], abs: 1",
        ),
        ("u32", "0, 9, 2, 9", "equals: i, where: i == 0 or i == 2", "equals: i, where: i < 3"),
        # The fifth word is poison, which is greater than 0 but never written.
        ("u32", "1, 2, 3, 4", "count: 4, greater_than: 0", "greater_than: 0"),
    ],
)
def test_yaml_keeps_its_verdict(statuses, kind, values, holds, fails):
    assert statuses(copying(kind, values, holds), ".yaml") == ["Pass"] * 3
    assert statuses(copying(kind, values, fails), ".yaml") == ["Fail"] * 3


IMAGES = """
shaders:
  main:
    defines: {SCALE: 2}
    glsl: |
      #version 450
      // Nothing here is the END of the shader.
      layout(constant_id = 1) const float BIAS = 0;
      layout(push_constant) uniform Push { float last; };
      layout(binding = 0) uniform sampler2D source;
      layout(binding = 1, rgba8) uniform image2D target;
      void main() {
        float red = SCALE * textureLod(source, vec2(7, 0.5), 0).r + BIAS;
        imageStore(target, ivec2(1, 0), vec4(red, 0, 0, last));
      }
images:
  source: {format: R32_SFLOAT, size: [2, 1], init: [0, 0.1]}
  target: {format: R8G8B8A8_UNORM, size: [2, 1]}
samplers:
  edge: {address: clamp_to_edge}
steps:
  - repeat:
      count: 2
      steps:
        - repeat:
            count: 2
            steps:
              - dispatch:
                  groups: [1]
                  specialization: {1: 0.2}
                  push: {type: f32, values: [1]}
                  bind: {0: {resource: source, sampler: edge}, 1: target}
  - expect: {of: target, at: [1, 0], equals: [RED, 0, 0, 1], abs: 0.01}
"""

TGSI = """
shaders:
  main:
    tgsi: |
      COMP
      PROPERTY CS_FIXED_BLOCK_WIDTH 1
      PROPERTY CS_FIXED_BLOCK_HEIGHT 1
      PROPERTY CS_FIXED_BLOCK_DEPTH 1
      DCL BUFFER[0]
      IMM[0] UINT32 {0, 41, 0, 0}
      STORE BUFFER[0].x, IMM[0].xxxx, IMM[0].yyyy
      END
buffers:
  out: {type: u32, count: 1}
steps:
  - dispatch: {groups: [1], bind: {"BUFFER[0]": out}}
  - expect: {of: out, equals: ANSWER}
"""

KERNEL = """#!amber
SHADER compute k OPENCL-C
kernel void scale(global float *data, float by) { data[get_global_id(0)] *= by; }
END
BUFFER data DATA_TYPE vec2<float> DATA 1 2 3 4 END
BUFFER before DATA_TYPE vec2<float> SIZE 2 FILL 0
PIPELINE compute p
  ATTACH k ENTRY_POINT scale
  BIND BUFFER data KERNEL ARG_NAME data
  SET KERNEL ARG_NUMBER 1 AS float 2
END
COPY data TO before
REPEAT 2
  RUN p 4 1 1
END
EXPECT data IDX 0 TOLERANCE 0 25% EQ 4 9 12 15
EXPECT data RMSE_BUFFER before TOLERANCE LIMIT
"""

VKSCRIPT = """
[compute shader]
#version 450
layout(push_constant) uniform Push { int step; };
layout(binding = 0) buffer Data { int total; };
void main() { total += step; }
[test]
ssbo 0 subdata int 0 1
ssbo 3 16
push int 0 -4
compute 1 1 1
probe ssbo int 0 0 < 0
ssbo 0 subdata int 0 10
compute 1 1 1
probe ssbo int 0 0 == TOTAL
"""


@pytest.mark.parametrize(
    ("text", "suffix", "blank", "right", "wrong"),
    [
        (IMAGES, ".yaml", "RED", "0.405", "0.42"),
        (TGSI, ".yaml", "ANSWER", "41", "40"),
        (KERNEL, ".amber", "LIMIT", "8.3", "8.2"),
        (VKSCRIPT, ".shader_test", "TOTAL", "6", "-7"),
    ],
    ids=["images", "tgsi", "kernel", "vkscript"],
)
def test_whole_cases_keep_their_verdict(statuses, text, suffix, blank, right, wrong):
    assert statuses(text.replace(blank, right), suffix) == ["Pass"] * 3
    assert statuses(text.replace(blank, wrong), suffix) == ["Fail"] * 3


def test_same_as_compares_the_bits_of_floats(statuses):
    text = copying("f32", "0, 2, 3, 4", "same_as: src").replace("count: 5", "count: 4")
    negative_zero = text.replace("  - expect", "  - write: {to: src, values: [-0.0, 2, 3, 4]}\n  - expect")
    assert statuses(text, ".yaml") == ["Pass"] * 3
    assert statuses(negative_zero, ".yaml") == ["Fail"] * 3


@pytest.mark.parametrize("check", ["equals: 1, ulp: 2", "at_most: 1", "greater_than: 0"])
def test_bounds_come_with_a_check_for_nan_since_amber_lets_it_pass_them(converted, check):
    assert "EXPECT dst IDX 0 NE nan nan\n" in converted(copying("f32", "1, 1", f"count: 2, {check}"), ".yaml")


def test_an_infinite_half_float_is_compared_by_its_bits_also_under_a_tolerance(converted):
    script = converted(copying("f16", "inf, 1", "at: 0, equals: [inf, 1], ulp: 1"), ".yaml")
    assert f"EQ {0x7C00}\n" in script


@pytest.mark.parametrize("target", [".amber", ".vk_shader_test"])
def test_a_long_list_is_one_command_and_is_checked_to_its_end(run_text, write_case, target):
    text = copying("f32", "1", "equals: src").replace("k < 4", "k < 500").replace("count: 5", "count: 500")
    text = text.replace("init: [1]", "count: 500, init: random(1)")
    for expected, status in (("src", "Pass"), ("src + (i == 499)", "Fail")):
        script = WRITERS[target](
            casefiles.load(write_case(text.replace("equals: src", f"equals: {expected}")))
        )
        assert len(re.findall("^(EXPECT|probe)", script, re.MULTILINE)) == 1
        assert run_text(script, target).status == status


def test_a_shader_that_includes_a_file_goes_as_spirv(write_case):
    text = copying("u32", "1", "count: 1, equals: 1").replace("450", '450\n      #  include "empty.h"')
    assert "SPIRV-ASM" in WRITERS[".amber"](casefiles.load(write_case(text, files={"empty.h": "\n"})))


def test_long_series_stay_short(converted, run_text):
    text = copying("u32", "0, 3, 6, 9", "equals: 3 * i").replace("count: 5", "count: 100000, init: 3 * i")
    script = converted(text, ".yaml")
    assert len(script) < 1000
    assert len(converted(script, ".amber")) < 1500
    assert run_text(script, ".amber").status == "Pass"


def test_features_are_declared_as_amber_spells_them(converted):
    text = "requires: [shaderInt8, subgroup.shuffle_relative]" + copying("u32", "1, 2, 3, 4", "equals: 1")
    lines = converted(text, ".yaml").splitlines()
    assert "DEVICE_FEATURE Float16Int8Features.shaderInt8" in lines
    assert "DEVICE_FEATURE SubgroupSupportedOperations.shuffleRelative" in lines


@pytest.mark.parametrize(
    ("text", "suffix", "reason"),
    [
        (copying("u32", "1, 2, 3, 4", "any_of: [1, 2]"), ".yaml", "any_of"),
        (
            copying("u32", "1, 2, 3, 4", "equals: 1") + "  - write: {to: dst, at: 1, values: [1]}",
            ".yaml",
            "a part",
        ),
        (
            "requires: [multiview]" + copying("u32", "1, 2, 3, 4", "equals: 1"),
            ".yaml",
            "cannot require multiview",
        ),
    ],
    ids=["any_of", "write", "feature"],
)
def test_what_the_other_format_cannot_say_is_refused(converted, text, suffix, reason):
    with pytest.raises(NotSupported, match=reason):
        converted(text, suffix)


def test_a_broken_case_is_not_converted(converted):
    with pytest.raises(CaseError, match="nothing is bound"):
        converted(copying("u32", "1, 2, 3, 4", "equals: 1").replace("0: src, ", ""), ".yaml")


def test_a_case_that_tests_nothing_does_not_become_a_script_that_passes(converted):
    with pytest.raises(CaseError, match="no workgroups"):
        converted(
            copying("u32", "1, 2, 3, 4", "not_equals: 0").replace("groups: [1]", "groups: [0]"), ".yaml"
        )


def test_names_are_distinct_words():
    names = Names("END|NaN")
    given = [names.of(name) for name in ("a b", "a.b", "a_b", "END", "NaN", "3", "", "a b")]
    assert given[0] == given[-1] == "a_b"
    assert len(set(given)) == 7
    assert all(name.isidentifier() and name.upper() not in ("END", "NAN") for name in given)


@given(st.sampled_from(list(SCALARS)), st.binary(min_size=64, max_size=64))
def test_literals_read_back_in_amberscript(name, data):
    values = np.frombuffer(data, SCALARS[name])
    np.testing.assert_array_equal(
        parse_array(literals(values, HERE), values.dtype, HERE, Notation.AMBER), values
    )


def test_floats_read_back_and_are_nearly_all_as_short_as_numpys():
    chance = np.random.default_rng(1)
    round_numbers = [0.1, 1e-5, 1e-13, 1e-30, -2, 1e6, 1e12, 3e38, 7.038531e-26, -0.0]
    values = np.concatenate(
        [chance.integers(0, 1 << 32, 50_000, np.uint32).view("f4"), np.float32(round_numbers)]
    )
    values = values[np.isfinite(values)]
    words = literals(values, HERE)
    doubles = np.array(words).astype(np.float64)
    assert doubles.astype(np.float32).tobytes() == values.tobytes()
    assert all("." in word for word in words)
    assert words[-10:-2] == [
        "0.1",
        "1.0e-05",
        "1.0e-13",
        "1.0e-30",
        "-2.0",
        "1000000.0",
        "1.0e+12",
        "3.0e+38",
    ]
    assert np.mean(doubles == values.astype(str).astype(np.float64)) > 0.98


@given(
    st.sampled_from(["f16", "i16", "u16"]),
    st.integers(0, 0xFFFF),
    st.sampled_from(["==", "<=", ">="]),
    st.builds(Margins, st.floats(0, 1e5), st.floats(0, 2), st.integers(0, 70000)),
)
def test_bounds_pass_exactly_what_the_tolerance_does(name, bits, relation, margins):
    everything = np.arange(1 << 16, dtype=np.uint16).view(SCALARS[name])
    check = Check(
        HERE, "a", everything.dtype, np.zeros(1, int), everything[bits : bits + 1], relation, margins
    )
    by_bounds = np.logical_and.reduce([bound.passes(everything) for bound in check.as_bounds()])
    assert np.array_equal(by_bounds, check.passes(everything))


@pytest.mark.parametrize("relation", ["EQ", "LT", "LE", "GT", "GE"])
@pytest.mark.parametrize("bound", ["1.0", "1.0004", "1.0009", "0.9998", "70000.0"])
def test_a_bound_between_two_half_floats_keeps_its_verdict(run_text, converted, relation, bound):
    text = "BUFFER a DATA_TYPE float16 DATA 1 1 END\nBUFFER b DATA_TYPE float16 DATA 0 0 END\nCOPY a TO b\n"
    text += f"EXPECT b IDX 0 EQ 1\nEXPECT b IDX 2 {relation} {bound}"
    holds = getattr(operator, relation.lower())(1, float(bound))
    assert run_text(converted(text, ".amber")).status == ("Pass" if holds else "Fail")


DRAW = """
shaders:
  stripes:
    glsl: |
      #version 450
      layout(location = 0) out vec4 color;
      layout(binding = 0) uniform Paint { float blue; };
      layout(constant_id = 2) const float ALPHA = 0;
      void main() { color = vec4(int(gl_FragCoord.x) % 2, 0.3, blue, ALPHA); }
buffers:
  paint: {type: f32, init: [1]}
images:
  picture: {format: B8G8R8A8_UNORM, size: [8, 4]}
  depth: {format: D32_SFLOAT, size: [8, 4]}
steps:
  - clear: {image: picture, color: [0, 1, 0, 1]}
  - clear: {image: depth, depth: 0.5}
  - draw: &draw
      fragment: {shader: stripes, specialization: {2: 1}}
      color: picture
      depth: depth
      state: {depthTestEnable: true}
      bind: {0: paint}
      rectangle: [0, 0, 4, 4, 0.25]
  - write: {to: paint, values: 0}
  - draw: {<<: *draw, rectangle: [2, 0, 6, 4, 0.75]}
  - expect: {of: picture, size: [4, 4], equals: "(x % 2, 0.3, BLUE, 1)[c]", ulp: 1}
  - expect: {of: picture, at: [4, 0], channels: g, equals: 0.998, abs: 0.005}
"""

RECTANGLES = """
[require]
fbsize 8 8
[vertex shader passthrough]
[fragment shader]
#version 450
layout(push_constant) uniform Push { vec4 paint; };
layout(location = 0) out vec4 color;
void main() { color = paint; }
[test]
clear
push vec4 0 0.5 0 0 1
draw rect -1 -1 1 2
push vec4 0 0 0 1 1
draw rect 0 -1 1 2
probe rect rgb (0, 0, 4, 8) (RED, 0, 0)
probe rgba (7, 7) (0, 0, 1, 1)
"""

NARROW = """
shaders:
  main:
    glsl: |
      #version 450
      layout(binding = 0) buffer Out { uint words[]; };
      void main() { for (int k = 0; k < WORDS; k++) words[k] = 0x01010101; }
buffers:
  out: {type: u8, count: 8}
steps:
  - dispatch: {groups: [1], bind: {0: out}}
  - expect: {of: out, greater_than: 0}
"""


@pytest.mark.parametrize("target", [".yaml", ".amber", ".vk_shader_test"])
@pytest.mark.parametrize(
    ("text", "suffix", "blank", "right", "wrong"),
    [
        (DRAW, ".yaml", "BLUE", "1", "0.99"),
        (RECTANGLES, ".shader_test", "RED", "0.505", "0.515"),
        (TGSI, ".yaml", "ANSWER", "41", "40"),
        (NARROW, ".yaml", "WORDS", "2", "1"),
        (VKSCRIPT, ".shader_test", "TOTAL", "6", "-7"),
    ],
    ids=["draw", "rectangles", "tgsi", "unwritten", "subdata"],
)
def test_every_format_keeps_the_verdict(run_text, write_case, target, text, suffix, blank, right, wrong):
    for value, status in ((right, "Pass"), (wrong, "Fail")):
        case = casefiles.load(write_case(text.replace(blank, value), suffix))
        outcome = run_text(WRITERS[target](case), target)
        assert outcome.status == status, outcome.message


PAINTED = """
shaders:
  paint:
    glsl: |
      #version 450
      layout(location = 0) out {vector} color;
      void main() {{ color = {vector}(1); }}
images:
  picture: {{format: {format}, size: [2, 1]}}
steps:
  - clear: {{image: picture, color: [{clear}]}}
  - draw: {{fragment: paint, color: picture, rectangle: [0, 0, 1, 1], viewport: [0, 0, 2, 1, 1e-5, 1]}}
  - expect: {{of: picture, at: [1, 0], {check}}}
"""


def painted(format, check="equals: [1, 0, 0, 1]", clear="1, 0, 0, 1"):
    return PAINTED.format(
        format=format, check=check, clear=clear, vector="uvec4" if "UINT" in format else "vec4"
    )


POINT = """
shaders:
  place:
    glsl: |
      #version 450
      void main() { gl_Position = vec4(gl_VertexIndex - 1.5, 0, 0, 1); gl_PointSize = 1; }
  paint:
    glsl: |
      #version 450
      layout(location = 0) out vec4 color;
      void main() { color = vec4(1); }
images: {picture: {format: R8_UNORM, size: [2, 1], init: 0}}
steps:
  - draw: {vertex: place, fragment: paint, color: picture, first: 2, count: 1, state: {topology: point_list}}
  - expect: {of: picture, equals: [0, 1]}
"""


@pytest.mark.parametrize(
    ("text", "present", "absent"),
    [
        # Amber does not come back from a number that has an exponent and no point.
        (painted("R8G8B8A8_UNORM"), "MIN_DEPTH 1.0e-05", " 1e-05"),
        # It applies the first of three tolerances to every channel.
        (painted("R8G8B8A8_UNORM", "channels: g, equals: 0"), "1.00098 0.00098 1.00098 1.00098", "EQ_RGB "),
        (painted("R8G8B8A8_UINT"), "COPY picture_data TO picture", "CLEAR"),
        # Its FILL gives zeros for a format of several floats.
        (
            painted("R32G32_SFLOAT", "equals: -9", clear="-9, -9, 0, 0"),
            "vec2<float> DIM",
            "SFLOAT DIM_2D WIDTH 2 HEIGHT 1 FILL -9",
        ),
        # It refuses a draw without a vertex buffer, or with too short a one.
        (POINT, "BUFFER unused DATA_TYPE uint32 SIZE 3", "DRAW_RECT"),
        (painted("A8B8G8R8_UNORM_PACK32"), "EQ 255 0 0 255", "EQ_RGB"),
    ],
    ids=["exponent", "three tolerances", "integer clear", "float fill", "no vertices", "packed probe"],
)
def test_what_amber_gets_wrong_is_not_written(converted, run_text, text, present, absent):
    script = converted(text, ".yaml")
    assert present in script
    assert absent not in script
    assert run_text(script, ".amber").status == "Pass"


@pytest.mark.parametrize(
    "text",
    [
        painted("R8_UNORM", "channels: ra, equals: [1, 0], rounded: false"),
        painted("R16G16_UNORM", "equals: [0.9999999, 0], rounded: false"),
        copying("f32", "1", "count: 1, at_most: nan"),
    ],
    ids=["absent channel", "between two codes", "nan bound"],
)
def test_a_check_that_always_fails_does_not_become_one_that_amber_passes(converted, run_text, text):
    assert run_text(text).status == "Fail"
    with pytest.raises(NotSupported):
        converted(text, ".yaml")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (IMAGES.replace("RED", "0"), "no combined image samplers"),
        (copying("f32", "1, 2, 3, 4", "equals: nan"), "NaN"),
        (copying("u32", "1, 2, 3, 4", "equals: 1") + "  - copy: {from: src, to: dst}", "cannot copy"),
        (
            TGSI.replace("buffers", "images")
            .replace("type: u32, count: 1", "format: R32_UINT, size: [1, 1]")
            .replace("ANSWER", "41"),
            "an image as a buffer",
        ),
    ],
    ids=["images", "nan", "copy", "image as buffer"],
)
def test_what_vkscript_cannot_say_is_refused(write_case, text, reason):
    with pytest.raises(NotSupported, match=reason):
        WRITERS[".vk_shader_test"](casefiles.load(write_case(text)))


@pytest.mark.parametrize("target", [".yaml", ".amber", ".vk_shader_test"])
def test_a_field_that_a_writer_does_not_know_is_refused(write_case, monkeypatch, target):
    for table in (COVERAGE, BASIC_COVERAGE, amber_script.COVERAGE):
        monkeypatch.setitem(table, Binding, table[Binding].replace("size", ""))
    text = copying("u32", "1, 2, 3, 4", "equals: 1")
    assert WRITERS[target](casefiles.load(write_case(text)))
    with pytest.raises(NotSupported, match="the 'size' of a Binding"):
        WRITERS[target](casefiles.load(write_case(text.replace("0: src", "0: {resource: src, size: 16}"))))


def test_a_series_of_half_floats_keeps_its_values(statuses):
    text = "BUFFER a DATA_TYPE float16 SIZE 2 SERIES_FROM 0.3 INC_BY 0.3\nBUFFER b FORMAT R16_SFLOAT\n"
    text += "COPY a TO b\nEXPECT b IDX 0 LT 0.3 0.6"
    assert statuses(text, ".amber") == ["Pass"] * 3


MOVING = """
shaders:
  move:
    glsl: |
      #version 450
      layout(binding = 0) buffer Data {{ uint first; }};
      void main() {{ first = 0; }}
  paint:
    glsl: |
      #version 450
      layout(location = 0) out vec4 color;
      void main() {{ color = vec4(1); }}
buffers:
  corners: {{type: vec2<f32>, init: [-1, -1, 3, -1, -1, 3]}}
  order: {{type: u32, init: [0, 1, 2]}}
images: {{picture: {{format: R8_UNORM, size: [2, 1], init: 0}}}}
steps:
  - dispatch: {{shader: move, groups: [1], bind: {{0: {before}}}}}
  - repeat:
      count: {rounds}
      steps:
        - draw: {{fragment: paint, color: picture, attributes: [corners], indices: order}}
        - dispatch: {{shader: move, groups: [1], bind: {{0: corners}}}}
  - expect: {{of: picture, at: [1, 0], equals: 1}}
"""


def test_vertices_and_indices_that_amber_would_read_too_early_are_refused(converted):
    assert "DRAW_ARRAY" in converted(MOVING.format(before="corners", rounds=1), ".yaml")
    with pytest.raises(NotSupported, match="change to the vertices corners"):
        converted(MOVING.format(before="corners", rounds=2), ".yaml")
    with pytest.raises(NotSupported, match="change to the indices order"):
        converted(MOVING.format(before="order", rounds=1), ".yaml")


def test_a_check_of_depth_and_stencil_together_is_refused_since_amber_misreads_them(converted):
    text = DRAW.replace("BLUE", "1").replace("D32_SFLOAT", "D24_UNORM_S8_UINT")
    assert converted(text, ".yaml")
    with pytest.raises(NotSupported, match="cannot compare the texels"):
        converted(text + "  - expect: {of: depth, at: [7, 3], equals: [0.5, 0]}", ".yaml")
