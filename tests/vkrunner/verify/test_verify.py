import numpy as np
import pytest

from vkrunner.data.formats import find_format
from vkrunner.data.values import POISON, Listed, View, uniform
from vkrunner.errors import CaseError, Location
from vkrunner.model.resources import Resource, Shape
from vkrunner.model.steps import ExpectPixels, ExpectSimilar, ExpectValues, Tolerance
from vkrunner.verify.expectation import verify

WHERE = Location("case.yaml", 9)
WORDS, BYTES, FLOATS = (View.packed(np.dtype(name)) for name in ("u4", "u1", "f4"))


def check(step, shape=None, **arrays):
    resources = {name: Resource(name, array.nbytes, WHERE, None, shape) for name, array in arrays.items()}
    return verify(step, resources, lambda name: arrays[name].reshape(-1).view(np.uint8), True)


def test_message():
    out = np.arange(200_000, dtype=np.uint32)
    step = ExpectValues(WHERE, "out", WORDS, 0, len(out), Listed(out.copy()))
    assert check(step, out=out) is None
    out[[3, 199_999]] = 255, POISON
    mismatch = check(step, out=out)
    assert mismatch.message.splitlines() == [
        "case.yaml:9: 2 of 200000 values of out differ",
        "  [3]: got 255 (0x000000ff), expected 3 (0x00000003)",
        "  [199999]: got 3603294195 (0xd6c5e7f3), expected 199999 (0x00030d3f)",
        "  Still poison (0xd6c5e7f3), so never written: 1 of them",
    ]
    assert (mismatch.actual[3], mismatch.expected[3]) == (255, 3)


def test_tolerances_repeat_across_chunks():
    out = np.tile(np.array([0, 5, 0], np.uint32), 50_000)
    tolerances = (Tolerance(), Tolerance(5), Tolerance())
    step = ExpectValues(WHERE, "out", WORDS, 0, len(out), uniform(out[0]), tolerances=tolerances)
    assert check(step, out=out) is None
    out[-1] = 1
    assert check(step, out=out).differences[0].place == "[149999]"


@pytest.mark.parametrize(("first", "count"), [(0, 0), (1, 2), (-1, 1)])
def test_ranges_are_checked(first, count):
    with pytest.raises(CaseError):
        check(
            ExpectValues(WHERE, "out", WORDS, first, count, uniform(np.uint32(0))), out=np.zeros(2, np.uint32)
        )


def test_one_wrong_texel_of_a_flat_image():
    shape = Shape(find_format("B8G8R8A8_UNORM"), (300, 200, 1))
    image = np.tile(np.array([0, 255, 51, 255], np.uint8), (200, 300, 1))
    color = np.tile([0.2, 1, 0], 290 * 190)
    step = ExpectPixels(WHERE, "image", (10, 10, 0), (290, 190, 1), "rgb", Listed(color))
    image[0, 0] = image[50, 50, 3] = 9
    assert check(step, shape, image=image) is None
    image[199, 298, 0] = 255
    mismatch = check(step, shape, image=image)
    assert mismatch.differences == (("(298, 199).b", "1 (0xff)", "0 (0x00)"),)
    pictures = mismatch.pictures
    assert pictures.actual[189, 288].tolist() == [51, 255, 255, 255]
    assert pictures.expected[189, 288].tolist() == [51, 255, 0, 255]
    assert np.argwhere(pictures.difference[..., 0] == 255).tolist() == [[189, 288]]


def test_a_flat_image_is_held_to_every_expected_value():
    shape = Shape(find_format("R8_UINT"), (8, 8, 1))
    step = ExpectPixels(WHERE, "image", (0, 0, 0), (8, 8, 1), "r", Listed(np.arange(64) // 63))
    assert check(step, shape, image=np.zeros(64, np.uint8)).differences[0].place == "(7, 7).r"


def test_texels_outside_the_image():
    step = ExpectPixels(WHERE, "image", (1, 0, 0), (8, 8, 1), "r", uniform(np.float64(0)))
    with pytest.raises(CaseError, match="outside"):
        check(step, Shape(find_format("R8_UINT"), (8, 8, 1)), image=np.zeros(64, np.uint8))


def test_rmse():
    a, b = np.array([0, 10, 5, 5], np.uint32), np.array([6, 2, 5, 5], np.uint32)
    assert check(ExpectSimilar(WHERE, "a", "b", "rmse", WORDS, 4, 5), a=a, b=b) is None
    assert "is 5, above 4.9" in check(ExpectSimilar(WHERE, "a", "b", "rmse", WORDS, 4, 4.9), a=a, b=b).message
    a, b = np.array([np.nan], np.float32), np.zeros(1, np.float32)
    assert check(ExpectSimilar(WHERE, "a", "b", "rmse", FLOATS, 1, 1e30), a=a, b=b)


def test_histograms_ignore_order_and_take_the_worst_channel():
    a = np.array([[0, 0, 0, 0], [9, 9, 9, 9]], np.uint8)
    b = np.array([[9, 137, 11, 9], [0, 0, 0, 0]], np.uint8)
    assert check(ExpectSimilar(WHERE, "a", "b", "histogram_emd", BYTES, 8, 0.25), a=a, b=b) is None
    assert (
        "is 0.25" in check(ExpectSimilar(WHERE, "a", "b", "histogram_emd", BYTES, 8, 0.24), a=a, b=b).message
    )


def test_equal_means_the_same_bits():
    step = ExpectSimilar(WHERE, "a", "b", "equal", FLOATS, 1)
    assert "differs from b" in check(step, a=np.array([0.0], "f4"), b=np.array([-0.0], "f4")).message


def test_rmse_takes_two_nans_or_two_infinities_as_equal():
    a, b = np.array([np.nan, np.inf, 1, 0], np.float32), np.array([np.nan, np.inf, 3, 0], np.float32)
    assert (
        "is 1, above 0.5" in check(ExpectSimilar(WHERE, "a", "b", "rmse", FLOATS, 4, 0.5), a=a, b=b).message
    )
