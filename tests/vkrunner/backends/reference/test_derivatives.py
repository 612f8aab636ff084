"""Derivatives in compute shaders, and the levels of detail that come from them."""

import pytest

LINEAR = "layout(derivative_group_linearNV) in;"
SQUARE = "layout(derivative_group_quadsNV, local_size_y = 2) in;"
PARTS = {"extensions": "GL_NV_compute_shader_derivatives", "type": "float"}
# The levels of an image of 8 by 8 hold 0, 1, 2 and 3.
LEVELS = PARTS | {
    "declarations": f"{LINEAR} layout(binding = 2) uniform sampler2D picture;",
    "more": "images:\n  picture: {format: R32_SFLOAT, size: [8, 8], levels: 4, "
    "init: {0: 0, 1: 1, 2: 2, 3: 3}}"
    "\nsamplers:\n  plain: {}",
    "bind": ", 2: {resource: picture, sampler: plain}",
}
TWO_TEXELS_APART = "vec2(l % 2, l / 2) / 4"


@pytest.mark.parametrize(
    ("function", "expected"),
    [("dFdxFine", [1, 1, 5, 5]), ("dFdyFine", [4, 8, 4, 8]), ("fwidthFine", [5, 9, 9, 13])],
)
def test_a_quad_is_four_consecutive_invocations(kernel, on_reference, function, expected):
    body = f"made[n] = {function}(float(l * l));"
    case = kernel(body, declarations=LINEAR, groups=1, expect=f"equals: {expected}", **PARTS)
    outcome = on_reference(case, staggered=True)  # which must keep quads together
    assert outcome.status == "Pass", outcome.message


def test_or_else_a_square(kernel, on_reference):
    body = "vec2 at = gl_LocalInvocationID.xy; made[l] = dFdxFine(at.x * at.x) + dFdyFine(at.x * at.y) * 10;"
    parts = {
        "declarations": SQUARE,
        "groups": 1,
        "count": 8,
        "expect": "equals: [1, 11, 25, 35, 1, 11, 25, 35]",
    }
    outcome = on_reference(kernel(body, **parts, **PARTS))
    assert outcome.status == "Pass", outcome.message


def test_a_coarse_derivative_may_be_that_of_either_row(kernel, on_reference, capturing):
    case = capturing(kernel("made[n] = dFdxCoarse(float(l * l));", declarations=LINEAR, **PARTS))
    low, high, _ = on_reference(case, bounds=True).latitudes["made"]
    assert (set(low.view("f4")), set(high.view("f4"))) == ({1}, {5})


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        (f"texture(picture, {TWO_TEXELS_APART}).x", 1),
        (f"texture(picture, {TWO_TEXELS_APART}, 1).x", 2),
        (f"textureQueryLod(picture, {TWO_TEXELS_APART} * 8).x", 3),
        (f"textureQueryLod(picture, {TWO_TEXELS_APART} * 8).y", 4),
    ],
)
def test_an_implicit_level_of_detail_comes_from_the_quad(kernel, on_reference, sample, expected):
    outcome = on_reference(kernel(f"made[n] = {sample};", expect=f"equals: {expected}", **LEVELS))
    assert outcome.status == "Pass", outcome.message


def test_and_is_undefined_unless_all_of_it_is_active(kernel, on_reference):
    outcome = on_reference(kernel(f"if (l > 0) made[n] = texture(picture, {TWO_TEXELS_APART}).x;", **LEVELS))
    assert outcome.undefined and "a quad that is not all active" in outcome.message
