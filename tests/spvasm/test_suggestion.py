import pytest

from spvasm.errors import suggestion

KNOWN = ("glsl", "spirv", "main", "file", "u32", "equals", "dispatch", "shaderFloat64", "samplers")


@pytest.mark.parametrize(
    ("word", "meant"),
    [
        ("mian", "main"),
        ("fule", "file"),
        ("u23", "u32"),
        ("GLSL", "glsl"),
        ("equal", "equals"),
        ("spir-v", "spirv"),
        ("dispacth", "dispatch"),
        ("float64", "shaderFloat64"),
    ],
)
def test_a_slip_gets_a_suggestion(word, meant):
    assert suggestion(word, KNOWN) == f"; did you mean {meant}?"


@pytest.mark.parametrize("word", ["hlsl", "wgsl", "msl", "tile", "f32", "shapers2", "display", ""])
def test_another_word_gets_none(word):
    assert suggestion(word, KNOWN) == ""
