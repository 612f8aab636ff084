import random
import re

import pytest

from spvasm.errors import Error
from spvasm.preprocess import preprocess


def words(text, **options):
    return " ".join(preprocess(text, **options).text.split())


def failure(text, **options):
    with pytest.raises(Error) as caught:
        preprocess(text, **options)
    return caught.value


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("#define k1 IMM[1]\nk1 k128 -k1.xxxx 2k1 'k1' \"k1\"", "IMM[1] k128 -IMM[1].xxxx 2k1 'k1' \"k1\""),
        ("#define a a + b\n#define b a\na", "a + a"),
        ("#define f(x) [x]\nf (1) f\n(\n(2, 3)) f + f(f(4))", "[1] [(2, 3)] f + [[4]]"),
        ("#define f(x) x g\n#define g(y) <y>\nf(1)(2)", "1 <2>"),
        ("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2*9*g"),
        ("#define N 4\n#define j(a, b) a##b\n#define k(a, b) j(a, b)\nj(int, N) k(int, N)", "intN int4"),
        ("#define j(a, b, c) a ## b ## c\nj(,,) j(1,,2) j(,x,) j(<,<,=)", "12 x <<="),
        ('#define s(x) #x\ns( a  +"b" )', r'"a +\"b\""'),
        ("#define v(a, ...) a(__VA_ARGS__)\nv(f) v(g, 1, 2)", "f() g(1, 2)"),
        ("#define v(a, ...) f(a, ##__VA_ARGS__)\nv(1) v(1,2)", "f(1) f(1,2)"),
        ("#define m -1\n#define e\n-m +e+ m-e-", "- -1 + + -1- -"),
        ("#define z() 0\nz() z", "0 z"),
        ("#define lo\\\nng 1 /* a\nb */ + 2 // c\nlong", "1 + 2"),
        ("#define a 1\na\n#undef a\na", "1 a"),
        ("#if 0\n#if 1/0\nx\n#else\ny\n#endif\n#bad\n#elif 1\nz\n#elif 1/0\n#else\nw\n#endif", "z"),
        ("\ufeff#ifndef A\r\nyes\r\n#endif\r\n", "yes"),
        ("#define s(x) #x\ns(\\n '\\n')", r'''"\n '\\n'"'''),
        ("#define a 1 \\ \t\n + 2\n[a]", "[1 + 2]"),
        ("#define A\n#if 0\n#elifndef A\nx\n#elifdef A\ny\n#else\nz\n#endif", "y"),
        ("\n__LINE__\n#line 40\n__LINE__", "2 40"),
        ('#pragma unroll\n#\n_Pragma("unroll") x "//" y', 'x "//" y'),
    ],
)
def test_expansion(source, expected):
    assert words(source) == expected


@pytest.mark.parametrize(
    "condition",
    [
        "defined A && defined(A) && !defined B && B == 0 && A == 3",
        "-7 / 2 == -3 && -7 % 2 == -1 && 1 + 2 * 3 == 7 && 1 << 4 >> 2 == 4",
        "-1 > 0u && -1 < 0 && (1 ? -1 : 0u) > 0",
        "1 || 1 / 0",
        "true && !false",
        "0x10 == 16 && 010 == 8 && 'a' == 97 && '\\n' == 10 && ~0 == -1",
    ],
)
def test_conditions(condition):
    text = f"#if {condition}\nyes\n#endif\n#if !({condition})\nno\n#endif"
    assert words(text, defines={"A": "3"}) == "yes"


def test_defines_may_take_parameters():
    assert words("TWICE(N)", defines={"TWICE(x)": "x + x", "N": "2"}) == "2 + 2"


def test_pragmas_keep_their_place_in_the_text():
    result = preprocess("#define P(x) _Pragma(#x) b\na\n#pragma one\nP(two 2) c")
    after = [(text, result.text[offset:].split()) for offset, text in result.pragmas]
    assert after == [("one", ["b", "c"]), ("two 2", ["b", "c"])]
    assert result.text.split() == ["a", "b", "c"]


def test_includes(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/a.h").write_text('#pragma once\n#include "b.h"\na\n')
    (tmp_path / "sub/b.h").write_text("b")
    text = '#include "sub/a.h"\n#include <sub/a.h>\n#include "given.h"\nend'
    assert words(text, directories=[tmp_path], includes={"given.h": "given"}) == "b a given end"


def test_places_survive():
    text = '#define f(x) \\\n  (x + body)\n/* two\nlines */ f(  argument) after\n#include "h"\n'
    result = preprocess(text, includes={"h": "\n inside"})
    places = {"argument": (None, 4, 14), "body": (None, 4, 10), "after": (None, 4, 24), "inside": ("h", 2, 2)}
    for word, place in places.items():
        error = result.error("here", result.text.index(word))
        assert (error.file, error.line, error.column) == place


@pytest.mark.parametrize(
    ("source", "line", "message"),
    [
        ("\n#if 1\n", 2, "no #endif"),
        ("#else", 1, "without #if"),
        ("#if 1\n#else\n#elif 1\n#endif", 3, "after #else"),
        ("#if 1 +\n#endif", 1, "expected an integer"),
        ("#if 1 / 0\n#endif", 1, "division by zero"),
        ("#define f(a) a\n\nf(1, 2)", 3, "takes 1 arguments, not 2"),
        ("#define f(a) a\nf(1", 2, "never closed"),
        ("#define f(a, a) a", 1, "distinct names"),
        ("#define f(a) a ## +\nf(x)", 2, "not one token"),
        ("a\n/* b", 2, "never closed"),
        ("#error stop here", 1, "stop here"),
        ("#import x", 1, "unknown directive"),
        ('#include "absent.h"', 1, "no such file"),
        ("#if " + "(" * 5000, 1, "nests more than"),
        ("#define f(a) a\n" + "f(" * 200 + ")" * 200, 2, "nest more than"),
        ("#define j(a) a##a\n#define d(a) j(a)\n" + "d(" * 40 + "x" + ")" * 40, 3, "expand to more than"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors(source, line, message):
    error = failure(source)
    assert message in error.message
    assert error.line == line


def test_a_macro_bomb_is_refused():
    text = "".join(f"#define m{n + 1} {f'm{n} ' * 50}\n" for n in range(20)) + "m20"
    assert "expand to more than" in failure(text).message


def test_includes_that_loop_or_multiply_are_refused():
    assert "loop" in failure('#include "a"', includes={"a": '#include "a"'}).message
    tree = {str(n): f'#include "{n + 1}"\n' * 2 for n in range(40)} | {"40": ""}
    assert "10,000 includes" in failure('#include "0"', includes=tree).message


def test_random_text_raises_only_our_error():
    parts = re.split(
        " ", "\n#define \n#if \n#else \n#endif \n#undef f( f a ) ( , ## # ... \\\n /* */ \" ' 1 ? : \n"
    )
    generator = random.Random(1)
    finished = 0
    for _ in range(3000):
        text = generator.choice(["", "#define f(a, ...) "]) + " ".join(generator.choices(parts, k=8))
        try:
            result = preprocess(text)
        except Error as error:
            assert 1 <= error.line <= text.count("\n") + 1
        else:
            finished += 1
            assert result.error("end", len(result.text)).line <= text.count("\n") + 1
    assert finished > 50


def test_digraphs_and_trigraphs():
    source = '%:define join(a, b) a %:%: b\n<% join(x, y)<:1:> = "<:%>" ??( 1 ??!??! 2 ??) %>'
    assert words(source) == '{ xy[ 1] = "<:%>" [ 1 || 2 ] }'


def test_places_name_the_file(tmp_path):
    (tmp_path / "k.h").write_text("\n  inner")
    source = preprocess('#include "k.h"\nouter', directories=[tmp_path])
    assert source.place(source.text.index("inner")) == (str(tmp_path / "k.h"), 2, 3)
    assert source.place(source.text.index("outer")) == ("", 2, 1)
