"""Values and expectations, with `write` steps in place of shaders."""

import io

import numpy as np
import pytest

from vkrunner.errors import CaseError
from vkrunner.model.outcome import Status

END = "steps: [{write: {to: a, type: u8, values: 0}}, {expect: {of: a, type: u8, equals: 0}}]\n"
STRUCTS = "structs: {S: {n: u8, v: vec2, m: {type: mat2, row_major: true}}, P: {pad: u32, to: u64}}\n"


def contents(resource, dtype):
    data = np.zeros(resource.size, np.uint8)
    resource.content(data)
    return data.view(dtype).tolist()


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("buffer", "dtype", "expected"),
    [
        ("type: u32, init: [010, 0x10, 1e3, 2**4, true]", "u4", [10, 16, 1000, 16, 1]),
        ("type: f32, init: [1e-3, -0, .inf]", "u4", [0x3A83126F, 1 << 31, 0x7F800000]),
        ("type: f32, init: [1, -0]", "u4", [0x3F800000, 1 << 31]),
        ("type: u64, init: [1.0, 18446744073709551615]", "u8", [1, 2**64 - 1]),
        ("type: u64, init: [1.0, 9_007_199_254_740_993]", "u8", [1, 2**53 + 1]),
        ("type: uvec3, init: [[1, 2, 3], [4, 5, 6]]", "u4", [1, 2, 3, 0, 4, 5, 6, 0]),
        ("type: u16, stride: 4, count: 2, init: i + 1", "u2", [1, 0, 2, 0]),
        ("type: u8, count: 4, init: {cycle: [7, 8]}", "u1", [7, 8, 7, 8]),
        ("type: mat2, row_major: true, count: 1, init: i", "f4", [0, 2, 1, 3]),
        ("type: S, count: 1, init: i", "f4", [0, 0, 1, 2, 3, 5, 4, 6]),
        ("type: S, init: {n: 0, v: [8, 9], m: i}", "f4", [0, 0, 8, 9, 0, 2, 1, 3]),
        ("type: i16, init: {file: data.npy}", "i2", [1, -2]),
        ("type: u16, init: {file: data.bin}", "u2", [0x201, 0x403]),
        ("format: B8G8R8A8_UNORM, init: [1, 0, 0.2, 0]", "u1", [51, 0, 255, 0]),
        ("type: u32, count: 3, init: 'later * 2 + later[2 - i]'", "u4", [5, 6, 7]),
    ],
)
def test_buffer_contents(load, buffer, dtype, expected):
    files = {"data.npy": npy(np.array([[1], [-2]], ">i8")), "data.bin": bytes([1, 2, 3, 4])}
    case = load(
        f"{STRUCTS}buffers: {{a: {{{buffer}}}, later: {{type: u8, init: [1, 2, 3]}}}}\n{END}", "", files
    )
    assert contents(case.resources["a"], dtype) == expected


@pytest.mark.parametrize(
    ("image", "expected"),
    [
        (
            "format: R8G8_UINT, size: [2, 1], layers: 2, init: 100 * z + 10 * x + c",
            [0, 1, 10, 11, 100, 101, 110, 111],
        ),
        ("format: PIPE_FORMAT_L8A8_UNORM, size: [1, 1], init: c / 255", [0, 3]),
        ("format: R8G8_UNORM, size: [1, 2], type: u8, init: 10 * y + c", [0, 1, 10, 11]),
    ],
)
def test_image_contents(load, image, expected):
    assert contents(load(f"images: {{a: {{{image}}}}}\n{END}").resources["a"], "u1") == expected


def test_large_contents_are_made_in_chunks(load):
    buffers = (
        "buffers: {b: {type: vec3, count: 70000, init: i}, a: {type: u32, count: 210000, init: b + 1}}\n"
    )
    assert contents(load(buffers + END).resources["a"], "u4") == list(range(1, 210001))
    assert load("buffers: {a: {type: u8, count: 2**35, init: i % 7}}\n" + END).resources["a"].size == 2**35


@pytest.mark.parametrize("spell", [str, hex, float, "{}+0".format])
def test_long_lists(load, spell):
    rows = ",\n    ".join(", ".join(str(spell(10 * row + k)) for k in range(10)) for row in range(30))
    text = f"description: |\n  a [{rows}]\nbuffers:\n a:\n  type: u16\n  init: [{rows},]\n{END}"
    case = load(text)
    assert contents(case.resources["a"], "u2") == list(range(300))
    assert case.description.count(",") == 299
    with pytest.raises(CaseError, match=r"case.yaml:60: 256(.0)? does not fit u8"):
        load(text.replace("u16", "u8"))


def test_a_long_list_is_whole_after_unusual_line_breaks(load):
    items = "\n  ".join(["1, 1, 1, 1, 1, 1, 1, 1, true,"] * 8)
    case = load(f'{END}description: "a\u2028b\u2028c"\nbuffers: {{a: {{type: u8, init: [{items}\n  2]}}}}')
    assert contents(case.resources["a"], "u1") == [1] * 72 + [2]


def test_addresses(load):
    buffers = (
        "buffers: {a: {type: P, init: [address(b), device_address(b) + 8]}, b: {type: u8, count: 300}}\n"
    )
    a, b = load(STRUCTS + buffers + END).resources.values()
    assert contents(a, "u8") == [b.handle, 8]
    assert [(relocation.offset, relocation.target) for relocation in a.relocations] == [(8, "b")]
    assert a.handle % 256 == b.handle % 256 == 0 < a.handle <= b.handle - a.size - 256


RESOURCES = f"""{STRUCTS}
buffers:
  a: {{type: f32, count: 4}}
  twin: {{type: f32, init: [0, 1, 2, 3.5]}}
  s: {{type: S, count: 2}}
  other: {{type: S, count: 2, init: 0}}
  wide: {{format: R64_UINT, init: [2**60]}}
images:
  packed: {{format: A2B10G10R10_UINT_PACK32, size: [2, 1], init: '(900, 0, 0, 3)[c]'}}
  gray: {{format: R8_UNORM, size: [1, 1], init: 0}}
  p: {{format: B8G8R8A8_UNORM, size: [4, 4]}}
  q: {{format: B8G8R8A8_UNORM, size: [4, 4], init: '(x / 5, y / 5, 0, 1)[c]'}}
steps:
  - write: {{to: a, values: i}}
  - write: {{to: s, values: i}}
  - write: {{to: s.v, at: 3, values: [50]}}
  - write: {{to: p, values: q}}
"""


@pytest.mark.parametrize(
    ("expectation", "right", "wrong"),
    [
        ("of: a, equals: [0, 1, 2, ?]", "3", "3.0000002"),
        ("of: a, at: ?, equals: [1, 2]", "1", "2"),
        ("of: a, at: 2, equals: i * ?", "1", "1 + i // 3"),
        ("of: a, at: 1, count: ?, equals: 1", "1", "2"),
        ("of: a, type: u16, offset: 6, equals: [?]", "0x3f80", "0"),
        ("of: a, equals: twin, abs: ?", "0.5", "0.49"),
        ("of: a, equals: twin, rel: ?", "0.15", "0.14"),
        ("of: a, equals: twin, ulp: 2**21 * (i == ?)", "3", "2"),
        ("of: a, equals: 3 // (3 - i) - 1, where: i ?", "% 2 == 0", "< 3"),
        ("of: a, any_of: [twin, ?]", "3", "2"),
        ("of: a, at_least: 0, less_than: ?", "3.1", "3"),
        ("of: a, not_equals: ?", "4", "2"),
        ("of: a, same_as: twin, rmse: ?", "0.25", "0.24"),
        ("of: s, at: 6, equals: [6, 7, 8, ?, 10]", "50", "9"),
        ("of: s, equals: {n: [0, 7], m: '(3, 4, 5, 6, 10, 11, 12, ?)[i]'}", "13", "14"),
        ("of: p, at: [1, 2], equals: [0.2, ?, 0, 1]", "0.4", "0.404"),
        ("of: p, at: [1, 2], equals: [0.2, 0.408, 0, 1], ulp: ?", "2", "1"),
        ("of: p, at: [2, 1], size: [2, 3], channels: gr, equals: '(x, y)[c] / ?'", "5", "4"),
        ("of: p, at: 3, equals: [1, ?]", "0.2", "0"),
        ("of: p, at: 4, count: 4, equals: {cycle: [0.2, 0, 0, ?]}", "1", "0.2"),
        ("of: p, at: 3, count: 4, equals: {cycle: [1, 0.2, ?, 0]}", "0", "1"),
        ("of: p, at: 4, count: 4, equals: '(0.2, 0, 0, ?)[c]', where: {cycle: [0, 1, 0, 1]}", "1", "0"),
        ("of: packed, at: 4, equals: [?]", "900", "901"),
        ("of: packed, at: 4, count: 1, equals: ?, abs: 1", "901", "902"),
        ("of: wide, rounded: false, equals: 2**60 + ?", "0", "1"),
        ("of: p, channels: r, at_most: ?", "0.6", "0.59"),
    ],
)
def test_expectations_pass_and_fail(run_text, expectation, right, wrong):
    text = f"lenient: true  # it has no shader\n{RESOURCES}  - expect: {{{expectation}}}"
    outcomes = [run_text(text.replace("?", value)) for value in (right, wrong)]
    assert [outcome.status for outcome in outcomes] == [Status.PASS, Status.FAIL], outcomes


@pytest.mark.parametrize(
    ("expectation", "message"),
    [
        ("of: a, equals: [0, 1]", "2 values for 4 components"),
        ("of: a, at: 3, equals: [3, 4]", "2 values for 1 components"),
        ("of: a, at: 4, equals: 0", "from 0 to 3"),
        ("of: a, count: 0, equals: 0", "from 1 to 4"),
        ("of: a, at: 0, equals: []", "empty"),
        ("of: a, any_of: []", "empty"),
        ("of: s, equals: {}", "names no member"),
        ("of: a, abs: 1", "needs the key 'equals'"),
        ("of: a, equals: 0, abs: inf", "finite"),
        ("of: a, equals: 0, rel: nan", "finite"),
        ("of: a, equals: 0, ulp: -1", "not negative"),
        ("of: a, equals: 0, where: i > 9", "nothing would be compared"),
        ("of: a, equals: a", "has no init"),
        ("of: a, same_as: a", "same as itself"),
        ("of: s.n, same_as: other.v", "must name 'v' too"),
        ("of: s, same_as: other.n", "must name 'n' too"),
        ("of: wide, channels: g, rounded: false, equals: [0]", "some of the channels 'r'"),
        ("of: gray, channels: ga, rounded: false, equals: [0, 1]", "nothing would be compared"),
        ("of: a, same_as: q", "differ in size or type"),
        ("of: a, type: dvec4, equals: 0", "not a whole number"),
        ("of: s, equals: twin", "outside the 4 values of twin"),
        ("of: p, equals: 255", "does not fit B8G8R8A8_UNORM"),
        ("of: p, at: [3, 3], size: [2, 1], equals: 0", "outside the image"),
        ("of: p, channels: d, equals: 0", "some of the channels 'rgba'"),
    ],
)
def test_expectations_that_could_mislead(load, expectation, message):
    with pytest.raises(CaseError, match=message) as caught:
        load(f"{RESOURCES}  - expect: {{{expectation}}}")
    assert caught.value.where.line == RESOURCES.count("\n") + 1
