import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vkrunner.casefiles.common.numbers import Notation, parse_array
from vkrunner.data.scalars import SCALARS, unsigned
from vkrunner.errors import CaseError, Location


def parse(text, name, notation=Notation.AMBER):
    return parse_array(text.split(), SCALARS[name], Location("case", 1), notation)


@pytest.mark.parametrize(
    ("text", "name", "amber", "vkrunner"),
    [
        ("010 7", "i32", [10, 7], [8, 7]),
        ("-010 0x10", "i32", [-10, 16], [-8, 16]),
        ("0x3f800000 2", "f32", [0x3F800000, 2], [1, 2]),
        ("2051 -2051 1e-7", "f16", [2050, -2050, 2**-24], [2052, -2052, 2**-23]),
        ("0x3c00", "f16", [0x3C00], [1]),
        ("010 .5 5. 1e2 -inf", "f32", [10, 0.5, 5, 100, -np.inf], [10, 0.5, 5, 100, -np.inf]),
        ("-1 255", "u8", [255, 255], [255, 255]),
        ("0xff 0.0", "i8", [-1, 0], [-1, 0]),
        ("-1 18446744073709551614", "u64", [2**64 - 1, 2**64 - 2], [2**64 - 1, 2**64 - 2]),
    ],
)
def test_spellings(text, name, amber, vkrunner):
    assert parse(text, name).tolist() == amber
    assert parse(text, name, Notation.VKRUNNER).tolist() == vkrunner


@pytest.mark.parametrize(
    ("word", "name"),
    [
        *[
            (word, "u8")
            for word in ("256", "-129", "2.5", "nan", "inf", "0x100", "1_0", "\u0661", "9" * 5000, "0x")
        ],
        *[(word, "f32") for word in ("1.0e39", "1.0f", "1,", "one", "1_0.0", "9" * 50)],
    ],
)
def test_a_bad_word_is_named_among_many(word, name):
    with pytest.raises(CaseError) as caught:
        parse("1 " * 300 + word + " 2" * 300, name)
    assert caught.value.word == word


@pytest.mark.parametrize("notation", Notation)
def test_too_large_a_half_is_refused(notation):
    with pytest.raises(CaseError, match="does not fit f16"):
        parse("65520", "f16", notation)


def test_bits_keep_the_payload_of_a_nan():
    assert parse("1 0x7f800001", "f32", Notation.VKRUNNER).view("u4").tolist() == [0x3F800000, 0x7F800001]


@given(st.sampled_from(list(SCALARS)), st.binary(min_size=64, max_size=64), st.sampled_from(list(Notation)))
def test_printed_numbers_read_back(name, data, notation):
    values = np.frombuffer(data, SCALARS[name])
    np.testing.assert_array_equal(parse(" ".join(map(repr, values.tolist())), name, notation), values)


@given(st.sampled_from(list(SCALARS)), st.binary(min_size=64, max_size=64))
def test_vkrunner_hex_gives_the_bits(name, data):
    words = " ".join(map(hex, np.frombuffer(data, unsigned(SCALARS[name])).tolist()))
    assert parse(words, name, Notation.VKRUNNER).tobytes() == data
