import numpy as np
import pytest

from vkrunner.data.layout import ArrayOf, Member, Numeric, Struct, lay_out
from vkrunner.data.scalars import SCALARS, convert
from vkrunner.errors import CaseError

F32, U8 = SCALARS["f32"], SCALARS["u8"]
INNER = Struct((Member("a", Numeric(F32)),))
MIXED = Struct(
    (
        Member("byte", Numeric(U8)),
        Member("v", Numeric(F32, 3)),
        Member("after", Numeric(F32)),
        Member("pair", ArrayOf(Numeric(F32), 2)),
        Member("inner", INNER),
        Member("last", Numeric(U8)),
    )
)


@pytest.mark.parametrize(
    ("kind", "layout", "offsets", "stride"),
    [
        (Numeric(F32), "std140", [0], 16),
        (Numeric(F32, 3), "std430", [0, 4, 8], 16),
        (Numeric(F32, 3), "scalar", [0, 4, 8], 12),
        (Numeric(F32, 2, 2), "std140", [0, 4, 16, 20], 32),
        (Numeric(F32, 2, 2), "std430", [0, 4, 8, 12], 16),
        (Numeric(F32, 2, 3, row_major=True), "std430", [0, 16, 4, 20, 8, 24], 32),
        (MIXED, "std140", [0, 16, 20, 24, 28, 32, 48, 64, 80], 96),
        (MIXED, "std430", [0, 16, 20, 24, 28, 32, 36, 40, 44], 48),
        (MIXED, "scalar", [0, 4, 8, 12, 16, 20, 24, 28, 32], 36),
    ],
)
def test_offsets(kind, layout, offsets, stride):
    element = lay_out(kind, layout, None)
    assert [offset for part in element.parts for offset in part.view.components] == offsets
    assert (element.stride, element.width) == (stride, len(offsets))


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        (Struct((Member("a", Numeric(F32)), Member("b", Numeric(F32), 2))), "overlaps"),
        (ArrayOf(Numeric(F32, 2), 2, stride=4), "stride of 4"),
        (ArrayOf(ArrayOf(Numeric(F32), 10**4), 10**8), "at most 65536"),
    ],
)
def test_impossible_layouts(kind, message):
    with pytest.raises(CaseError, match=message):
        lay_out(kind, "std430", None)


@pytest.mark.parametrize(
    ("numbers", "name"),
    [
        (256, "u8"),
        (-1, "u64"),
        (2**63, "i64"),
        (2.0**63, "i64"),
        ([-1, 2**64 - 1], "u64"),
        (0.5, "i32"),
        (np.nan, "u32"),
        (np.inf, "u32"),
        (65520, "f16"),
        (1e39, "f32"),
        (10**400, "f64"),
    ],
)
def test_numbers_that_do_not_fit(numbers, name):
    with pytest.raises(CaseError, match=f"does not fit {name}"):
        convert(numbers, SCALARS[name], None)


def test_conversion_is_exact():
    assert convert([1.0, 2**64 - 1], SCALARS["u64"], None).tolist() == [1, 2**64 - 1]
    assert convert([-1, 2**64 - 2], SCALARS["i64"], None, either_sign=True).tolist() == [-1, -2]
