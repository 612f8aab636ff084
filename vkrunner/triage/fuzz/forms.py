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
No operand of a remainder is negative, for which Vulkan leaves it undefined.
"""

import re
from typing import NamedTuple

from vkrunner.triage.fuzz.types import Value

_KINDS = {
    "any": ("signed", "unsigned", "float", "bool"),
    "number": ("signed", "unsigned", "float"),
    "integer": ("signed", "unsigned"),
    "negatable": ("signed", "float"),
}
_WIDTHS = {"any": (8, 16, 32, 64)}
_LENGTHS = {"any": (1, 2, 3, 4), "vector": (2, 3, 4)}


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


def _table(text: str) -> list[Form]:
    """A row has the kind, width and length of T, what the device needs, and the form."""
    forms = []
    for row in text.strip().splitlines():
        kind, width, length, feature, form = row.split(maxsplit=4)
        widths, lengths = _WIDTHS.get(width) or (int(width),), _LENGTHS.get(length) or (int(length),)
        forms.append(Form(form, _KINDS.get(kind, (kind,)), widths, lengths, feature.strip("-")))
    return forms


def _on_float_bits(width: int, to_float: str, to_bits: str, mask: str, feature: str = "-") -> list[Form]:
    """Exact operations on a float of any digits. It is finite by the mask, and at least 2 in size."""
    high_exponent = f"{1 << (width - 2):#x}{'ul' if width == 64 else 'u'}"
    number = f"{to_float}(($a & $T({mask})) | $T({high_exponent}))"
    calls = [f"{name}({number})" for name in ("floor", "ceil", "trunc", "roundEven", "abs", "-")]
    calls += [f"{name}({number}, {number})" for name in ("min", "max")]
    return _table("\n".join(f"unsigned {width} any {feature} {to_bits}({call})" for call in calls))


EXPRESSIONS = _table("""
any       any  any     -                ($b ? $a : $a)
any       any  any     -                mix($a, $a, $v)
number    any  any     -                min($a, $a)
number    any  any     -                max($a, $a)
number    any  any     -                clamp($a, min($x, $y), max($x, $y))
number    any  any     -                min(max($a, $k), $k)
number    any  any     -                (-$a)
negatable any  any     -                abs($a)
negatable any  any     -                sign($a)
negatable any  any     -                max($x, -$x)
negatable any  any     -                (-abs($a))
number    any  1       -                ($x < $y ? $x : $y)
number    any  1       -                ($x >= $n0 ? $x : -$x)
number    any  1       -                ($x == $k ? $k : $x)
integer   any  any     -                ($a + $a)
integer   any  any     -                ($a - $a)
integer   any  any     -                ($a * $a)
integer   any  any     -                ($a & $a)
integer   any  any     -                ($a | $a)
integer   any  any     -                ($a ^ $a)
integer   any  any     -                (~$a)
integer   any  any     -                ($a + $k)
integer   any  any     -                ($a & $k)
integer   any  any     -                ($a * $k)
integer   any  any     -                ($a * $a + $a)
integer   any  any     -                (($x + $y) - $x)
integer   any  any     -                ($x & -$x)
integer   any  any     -                ($x & ($x - $n1))
integer   any  any     -                (($a & $x) | ($a & ~$x))
integer   any  any     -                ($a << ($a & $top))
integer   any  any     -                ($a >> ($a & $top))
integer   any  any     -                ($a << $shift)
integer   any  any     -                ($a >> $shift)
integer   any  any     -                (($a << $shift) >> $shift)
integer   any  any     -                (($a >> $shift) & $k)
integer   any  any     -                (($a & $k) << $shift)
integer   any  any     -                (($x << ($y & $top)) | ($x >> (-$y & $top)))
integer   any  any     -                ($a / $divisor)
integer   any  any     -                ($a / max($a, $n1))
integer   any  any     -                ($a * ($n1 << ($a & $top)))
unsigned  any  any     -                ($a % $divisor)
unsigned  any  any     -                ($a % ($a | $n1))
unsigned  any  any     -                ($a / ($n1 << ($a & $top)))
signed    any  any     -                ($a / min($a, $n_2))
signed    any  any     -                (($a & $most) % max($a, $n1))
unsigned  any  1       -                ($x + $y < $x ? $n_1 : $x + $y)
unsigned  any  1       -                ($x < $y ? $n0 : $x - $y)
integer   32   any     -                $T(bitCount($a))
integer   32   any     -                $T(findLSB($a))
integer   32   any     -                $T(findMSB($a))
integer   32   any     -                bitfieldReverse($a)
integer   32   any     -                bitfieldExtract($a, $offset, $offset)
integer   32   any     -                bitfieldInsert($a, $a, $offset, $offset)
integer   32   any     -                bitfieldExtract($a, 0, 2 * $offset)
integer   32   any     -                bitfieldInsert($a, $a, 0, 2 * $offset)
integer   32   any     -                $T($F($a & $T(0xffffff00)))
integer   32   any     -                $T($F($a >> 8))
integer   64   any     shaderFloat64    $T($F($a & ~$T(0x7ff)))
integer   64   any     shaderFloat64    $T($F($a >> 11))
unsigned  32   1       -                packHalf2x16(vec2($u & 255u, $u & 2047u) + 1.0)
unsigned  32   1       shaderInt16      pack32(u16vec2($a, $a))
unsigned  32   1       shaderInt16      uint(unpack16($a)[$u & 1u])
unsigned  32   1       shaderInt8       pack32(u8vec4($a, $a, $a, $k))
unsigned  32   1       shaderInt8       uint(unpack8($a)[$u & 3u])
unsigned  64   1       -                pack64(uvec2($u, $u))
unsigned  64   1       -                pack64(unpack32($a).yx)
float     any  any     -                floor($a)
float     any  any     -                ceil($a)
float     any  any     -                trunc($a)
float     any  any     -                roundEven($a)
float     any  any     -                fract($a)
float     any  any     -                step($a, $a)
float     any  any     -                (floor($a) * $T(0.5))
float     any  any     -                clamp($a + $a, $n_8, $n8)
float     any  any     -                clamp($a - $a, $n_8, $n8)
float     any  any     -                clamp($a, $n0, $n1)
float     any  any     -                clamp(floor($a * $a), $n_8, $n8)
float     any  any     -                clamp(trunc(fma($a, $a, $a)), $n_8, $n8)
float     any  any     -                clamp(ldexp($a, $I($offset & 3)), $n_8, $n8)
float     16   1       shaderInt16      clamp(ldexp($a, int16_t($u & 3u)), $n_8, $n8)
float     any  vector  -                clamp($T(floor(dot($a, $a))), $n_8, $n8)
float     any  3       -                clamp(floor(cross($a, $a)), $n_8, $n8)
float     32   2       -                clamp(floor(mat2($a, $a) * $a), $n_8, $n8)
float     32   2       -                transpose(mat2($a, $a))[$u & 1u]
bool      any  1       -                (!$a)
bool      any  1       -                ($a && $a)
bool      any  1       -                ($a || $a)
bool      any  1       -                ($a != $a)
bool      any  1       -                ($a == $a)
bool      any  vector  -                not($a)
bool      any  vector  -                equal($a, $a)
bool      any  vector  -                notEqual($a, $a)
""")
EXPRESSIONS += _on_float_bits(16, "uint16BitsToFloat16", "float16BitsToUint16", "0xb7ff", "shaderFloat16")
EXPRESSIONS += _on_float_bits(32, "uintBitsToFloat", "floatBitsToUint", "0x8fffffffu")
EXPRESSIONS += _on_float_bits(
    64, "uint64BitsToDouble", "doubleBitsToUint64", "0x83fffffffffffffful", "shaderFloat64"
)

# Conditions on operands of type T.
COMPARISONS = _table("""
number    any  1       -                ($a < $a)
number    any  1       -                ($a <= $a)
number    any  1       -                ($a > $k)
number    any  1       -                ($a >= $k)
number    any  1       -                ($x < $k && $x > $k)
number    any  1       -                (-$a < -$a)
number    any  any     -                ($a == $a)
number    any  any     -                ($a != $k)
number    any  any     -                ($a == $n0)
number    any  any     -                (min($x, $y) == $x)
integer   any  1       -                (($a & $k) != $n0)
integer   any  1       -                (($a & $n1) == $n0)
integer   any  1       -                (($a & $n2) != $n0)
integer   any  1       -                ($x + $k < $x)
number    any  vector  -                any(lessThan($a, $a))
number    any  vector  -                all(greaterThanEqual($a, $k))
""")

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
