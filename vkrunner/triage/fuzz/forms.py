"""The shapes of a random program's expressions. Each has one defined result, whatever fills its blanks.

In a form of type T:

| blank | is |
|---|---|
| `$a` | a new expression of type T at each place |
| `$x`, `$y` | an expression of type T, the same at each place |
| `$k`, `$shift`, `$divisor` | a constant of type T: any, below its width, or neither 0 nor -1 |
| `$u`, `$b`, `$v` | a `uint`, a `bool`, and as many `bool`s as T has components |
| `$offset` | an `int` from 0 to 16 |
| `$T`, `$I`, `$F` | T; the `int` type of its length; the float type of its length and width |
| `$n0`, `$n1`, `$n_1`, ... | the numbers 0, 1, -1, ... as constants of type T |
| `$top`, `$most` | its width less one, and the greatest value that it can hold as a signed integer |

A float is always a multiple of one half from -8 to 8. Sums and products of those are exact even in 16
bits, so it does not matter whether a driver fuses or reorders them. Nothing reads the sign of a zero.
"""

import re
from typing import NamedTuple

from vkrunner.triage.fuzz.types import Value

_INTEGER = ("signed", "unsigned")
_NUMBER = (*_INTEGER, "float")
_ANY_WIDTH = (8, 16, 32, 64)
_ANY_LENGTH = (1, 2, 3, 4)
_VECTOR = (2, 3, 4)


class Form(NamedTuple):
    text: str
    kinds: tuple[str, ...]
    widths: tuple[int, ...]
    lengths: tuple[int, ...]
    feature: str  # what the device needs for it

    @property
    def word(self) -> str:
        """A token that shows in a reduced program if this form matters there."""
        found = re.search(r"(?<![$\w])[a-z]\w+(?=\()", self.text) or re.search(r"[/%*?]|<<|>>", self.text)
        return found[0] if found else self.text

    def fits(self, type_: Value) -> bool:
        scalar = type_.scalar
        return scalar.kind in self.kinds and scalar.bits in self.widths and type_.length in self.lengths


def _forms(
    texts: str,
    *kinds: str,
    widths: tuple[int, ...] = _ANY_WIDTH,
    lengths: tuple[int, ...] = _ANY_LENGTH,
    feature: str = "",
) -> list[Form]:
    """`texts` are parted by semicolons."""
    return [Form(text.strip(), kinds, widths, lengths, feature) for text in texts.split(";")]


def _through_float(to_float: str, to_bits: str, keep: str, force: str) -> str:
    """Exact operations on a float of any digits. The masks make it finite, and at least 2 in size."""
    number = f"{to_float}(($a & $T({keep})) | $T({force}))"
    calls = [f"{name}({number})" for name in ("floor", "ceil", "trunc", "roundEven", "abs", "-")]
    calls += [f"{name}({number}, {number})" for name in ("min", "max")]
    return ";".join(f"{to_bits}({call})" for call in calls)


EXPRESSIONS = [
    *_forms("($b ? $a : $a); mix($a, $a, $v)", *_NUMBER, "bool"),
    *_forms(
        "min($a, $a); max($a, $a); clamp($a, min($x, $y), max($x, $y)); min(max($a, $k), $k); (-$a)", *_NUMBER
    ),
    *_forms("abs($a); sign($a); max($x, -$x); (-abs($a))", "signed", "float"),
    *_forms("($x < $y ? $x : $y); ($x >= $n0 ? $x : -$x); ($x == $k ? $k : $x)", *_NUMBER, lengths=(1,)),
    *_forms(
        "($a + $a); ($a - $a); ($a * $a); ($a & $a); ($a | $a); ($a ^ $a); (~$a); ($a + $k)",
        *_INTEGER,
    ),
    *_forms(
        "($a & $k); ($a * $k); ($a * $a + $a); (($x + $y) - $x);"
        "($x & -$x); ($x & ($x - $n1)); (($a & $x) | ($a & ~$x))",
        *_INTEGER,
    ),
    *_forms("($a << ($a & $top)); ($a >> ($a & $top)); ($a << $shift); ($a >> $shift)", *_INTEGER),
    *_forms(
        "(($a << $shift) >> $shift); (($a >> $shift) & $k); (($a & $k) << $shift)",
        *_INTEGER,
    ),
    *_forms(
        "(($x << ($y & $top)) | ($x >> (-$y & $top))); ($a / $divisor);"
        "($a / max($a, $n1)); ($a * ($n1 << ($a & $top)))",
        *_INTEGER,
    ),
    *_forms("($a % $divisor); ($a % ($a | $n1)); ($a / ($n1 << ($a & $top)))", "unsigned"),
    # Vulkan leaves a remainder undefined if an operand is negative.
    *_forms("($a / min($a, $n_2)); (($a & $most) % max($a, $n1))", "signed"),
    *_forms("($x + $y < $x ? $n_1 : $x + $y); ($x < $y ? $n0 : $x - $y)", "unsigned", lengths=(1,)),
    *_forms(
        "$T(bitCount($a)); $T(findLSB($a)); $T(findMSB($a)); bitfieldReverse($a)", *_INTEGER, widths=(32,)
    ),
    *_forms(
        "bitfieldExtract($a, $offset, $offset); bitfieldInsert($a, $a, $offset, $offset)",
        *_INTEGER,
        widths=(32,),
    ),
    *_forms(
        "bitfieldExtract($a, 0, 2 * $offset); bitfieldInsert($a, $a, 0, 2 * $offset)", *_INTEGER, widths=(32,)
    ),
    *_forms("$T($F($a & $T(0xffffff00))); $T($F($a >> 8))", *_INTEGER, widths=(32,)),
    *_forms("$T($F($a & ~$T(0x7ff))); $T($F($a >> 11))", *_INTEGER, widths=(64,), feature="shaderFloat64"),
    *_forms(
        _through_float("uintBitsToFloat", "floatBitsToUint", "0x8fffffffu", "0x40000000u"),
        "unsigned",
        widths=(32,),
    ),
    *_forms(
        _through_float(
            "uint64BitsToDouble", "doubleBitsToUint64", "0x83fffffffffffffful", "0x4000000000000000ul"
        ),
        "unsigned",
        widths=(64,),
        feature="shaderFloat64",
    ),
    *_forms(
        _through_float("uint16BitsToFloat16", "float16BitsToUint16", "0xb7ff", "0x4000"),
        "unsigned",
        widths=(16,),
        feature="shaderFloat16",
    ),
    *_forms("packHalf2x16(vec2($u & 255u, $u & 2047u) + 1.0)", "unsigned", widths=(32,), lengths=(1,)),
    *_forms(
        "pack32(u16vec2($a, $a)); uint(unpack16($a)[$u & 1u])",
        "unsigned",
        widths=(32,),
        lengths=(1,),
        feature="shaderInt16",
    ),
    *_forms(
        "pack32(u8vec4($a, $a, $a, $k)); uint(unpack8($a)[$u & 3u])",
        "unsigned",
        widths=(32,),
        lengths=(1,),
        feature="shaderInt8",
    ),
    *_forms("pack64(uvec2($u, $u)); pack64(unpack32($a).yx)", "unsigned", widths=(64,), lengths=(1,)),
    *_forms(
        "floor($a); ceil($a); trunc($a); roundEven($a); fract($a); step($a, $a); (floor($a) * $T(0.5))",
        "float",
    ),
    *_forms("clamp($a + $a, $n_8, $n8); clamp($a - $a, $n_8, $n8); clamp($a, $n0, $n1)", "float"),
    *_forms("clamp(floor($a * $a), $n_8, $n8); clamp(trunc(fma($a, $a, $a)), $n_8, $n8)", "float"),
    *_forms("clamp(ldexp($a, $I($offset & 3)), $n_8, $n8)", "float"),
    *_forms(
        "clamp(ldexp($a, int16_t($u & 3u)), $n_8, $n8)",
        "float",
        widths=(16,),
        lengths=(1,),
        feature="shaderInt16",
    ),
    *_forms("clamp($T(floor(dot($a, $a))), $n_8, $n8)", "float", lengths=_VECTOR),
    *_forms("clamp(floor(cross($a, $a)), $n_8, $n8)", "float", lengths=(3,)),
    *_forms(
        "clamp(floor(mat2($a, $a) * $a), $n_8, $n8); transpose(mat2($a, $a))[$u & 1u]",
        "float",
        widths=(32,),
        lengths=(2,),
    ),
    *_forms("(!$a); ($a && $a); ($a || $a); ($a != $a); ($a == $a)", "bool", lengths=(1,)),
    *_forms("not($a); equal($a, $a); notEqual($a, $a)", "bool", lengths=_VECTOR),
    # Subgroups differ in size and members from driver to driver. These give the same in any.
    *_forms(
        "(subgroupAny($x) && $x); (subgroupAll($x) || $x)", "bool", lengths=(1,), feature="subgroup.vote"
    ),
    *_forms(
        "subgroupBallotBitExtract(subgroupBallot($a), gl_SubgroupInvocationID)",
        "bool",
        lengths=(1,),
        feature="subgroup.ballot",
    ),
]

# Conditions on operands of type T.
COMPARISONS = [
    *_forms(
        "($a < $a); ($a <= $a); ($a > $k); ($a >= $k); ($x < $k && $x > $k); (-$a < -$a)",
        *_NUMBER,
        lengths=(1,),
    ),
    *_forms("($a == $a); ($a != $k); ($a == $n0); (min($x, $y) == $x)", *_NUMBER),
    *_forms(
        "(($a & $k) != $n0); (($a & $n1) == $n0); (($a & $n2) != $n0); ($x + $k < $x)",
        *_INTEGER,
        lengths=(1,),
    ),
    *_forms("any(lessThan($a, $a)); all(greaterThanEqual($a, $k))", *_NUMBER, lengths=_VECTOR),
]

# Floats that a driver may round, within Vulkan's precision. The operands are from 2⁻⁸ to 256, and below 1.
INEXACT = (
    *(f"{name}($wide)" for name in ("sqrt", "inversesqrt", "log", "log2", "atan", "fract")),
    *(f"{name}($unit)" for name in ("sin", "cos", "tan", "asin", "acos", "exp", "exp2")),
    "$wide / $wide",
    "$wide * $unit",
    "$wide - $unit",
    "pow($wide, $unit)",
    "atan($unit, $wide)",
    "float($u)",
    "float(int($u))",
)
