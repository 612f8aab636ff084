"""Random expressions. None has a side effect, so the order of evaluation does not matter."""

import re
from collections.abc import Callable
from itertools import count
from random import Random
from typing import NamedTuple

from vkrunner.triage.fuzz.palette import Palette
from vkrunner.triage.fuzz.types import (
    BOOL,
    CONDITION,
    INT,
    SCALARS,
    WORD,
    Array,
    Type,
    Value,
    edge_bits,
    literal,
    parts,
)

INPUT_WORDS = 32
# The same words come as a uniform buffer, and as push constants, whose index must be the same in all.
_OTHER_INPUTS = {"table": "table[($i) / 4u][($i) % 4u]", "pushed": "pushed[$n]"}
_BLANK = re.compile(r"\$(\w+)")


class Variable(NamedTuple):
    text: str
    type: Type
    writable: bool = True


def convert(text: str, source: Value, target: Value) -> str:
    """The lengths are the same, or else the source is a scalar. Floats stay halves from -8 to 8."""
    if source == target:
        return text
    integers = Value(INT, source.length)
    if source.scalar.kind == "float" and target.scalar.kind not in ("float", "bool"):
        doubled = f"{text} * {literal(source, 2)}"
        if target.scalar.kind == "signed":
            return f"{target}({doubled})"
        return f"{target}({integers}({doubled}))"
    if target.scalar.kind == "float" and source.scalar.kind not in ("float", "bool"):
        return f"({target}({text} & {literal(source, 31)}) * {literal(target, 0.5)} - {literal(target, 8)})"
    return f"{target}({text})"


class Expressions:
    def __init__(self, random: Random, palette: Palette) -> None:
        self._random, self._palette = random, palette
        self.variables: list[Variable] = []  # those in scope
        self.types = [Value(random.choice(palette.scalars), random.choice(palette.lengths)) for _ in range(3)]

    def any_type(self) -> Value:
        return self._random.choice([*self.types, WORD])

    def constant(self, type_: Value) -> str:
        kind = type_.scalar.kind
        if type_.length > 1 and self._random.random() < 0.5:
            return self._vector(type_, self.constant)
        if kind == "float":
            return literal(type_, self._random.randint(-16, 16) / 2)
        if kind == "bool":
            return literal(type_, self._random.randrange(2))
        return literal(type_, edge_bits(self._random, type_.scalar.bits))

    def _vector(self, type_: Value, component: Callable[[Value], str]) -> str:
        return f"{type_}({', '.join(component(Value(type_.scalar)) for _ in range(type_.length))})"

    def input(self, type_: Value, may_depend: bool = False) -> str:
        """A value that no compiler knows. With `may_depend`, variables may decide where it is read."""
        if type_.length > 1:
            return self._vector(type_, self.input)
        if type_.scalar.bits == 64 and type_.scalar.kind != "float":
            return f"{type_}(pack64(uvec2({self.input(WORD)}, {self.input(WORD)})))"
        number = self._random.randrange(INPUT_WORDS)
        indices = [f"{number}u", f"id ^ {number}u", f"id ^ {number}u"]
        if may_depend:
            indices += [f"{self._read(WORD)} & {INPUT_WORDS - 1}u" for _ in range(2)]
        forms = ["src[$i]"]
        forms += (form for name, form in _OTHER_INPUTS.items() if self._palette.has(name, likelihood=0.2))
        form, index = self._random.choice(forms), self._random.choice(indices)
        word = form.replace("$i", index).replace("$n", str(number))
        return convert(word, WORD, type_)

    def index(self, length: int) -> str:
        if self._random.random() < 0.5:
            return str(self._random.randrange(length))
        word = self.value(WORD, 0)
        is_power_of_two = length.bit_count() == 1
        return f"{word} & {length - 1}u" if is_power_of_two else f"{word} % {length}u"

    def part(self, variable: Variable) -> tuple[str, Value]:
        """A scalar or vector within a variable."""
        text, type_ = variable.text, variable.type
        while not isinstance(type_, Value):
            selector, part = self._random.choice(parts(type_))
            text += f"[{self.index(type_.length)}]" if isinstance(type_, Array) else selector
            type_ = part
        return text, type_

    def _read(self, type_: Value) -> str:
        alike = [each for each in self.variables if each.type == type_]
        variable = self._random.choice(alike if alike and self._random.random() < 0.6 else self.variables)
        return self._reshaped(*self.part(variable), type_)

    def _reshaped(self, text: str, source: Value, target: Value) -> str:
        if source.length > 1 and (source.length != target.length or self._random.random() < 0.3):
            if target.length == 1 and self._random.random() < 0.3:
                text += f"[{self.index(source.length)}]"
            else:
                text += "." + "".join(self._random.choices("xyzw"[: source.length], k=target.length))
            source = Value(source.scalar, target.length)
        return convert(text, source, target)

    def value(self, type_: Value, depth: int) -> str:
        """`depth` is how deep its operations may nest. It is no constant, which glslang would fold."""
        draw = self._random.random()
        if depth <= 0 or draw < 0.1:
            return self._read(type_) if self._random.random() < 0.85 else self.input(type_, may_depend=True)
        if draw < 0.25:
            other = self.any_type()
            return self._reshaped(self.value(other, depth - 1), other, type_)
        if draw < 0.35 and type_.length > 1:
            return self._vector(type_, lambda scalar: self.value(scalar, depth - 2))
        if draw < 0.8 and type_ == CONDITION:
            return self.condition(depth)
        forms = self._palette.forms(type_)
        return self.fill(self._random.choice(forms).text, type_, depth - 1) if forms else self._read(type_)

    def or_constant(self, type_: Value, depth: int) -> str:
        return self.constant(type_) if self._random.random() < 0.2 else self.value(type_, depth)

    def condition(self, depth: int) -> str:
        compared = self.any_type()
        if forms := self._palette.forms(compared, comparing=True):
            return self.fill(self._random.choice(forms).text, compared, depth - 1)
        return self.value(CONDITION, depth - 1)

    def whole(self, type_: Type, leaf: Callable[[Value], str]) -> str:
        """A value of any type."""
        if isinstance(type_, Value):
            return leaf(type_)
        alike = [each.text for each in self.variables if each.type == type_]
        if alike and self._random.random() < 0.5:
            return self._random.choice(alike)
        return f"{type_}({', '.join(self.whole(part, leaf) for _, part in parts(type_))})"

    def fill(self, form: str, type_: Value, depth: int) -> str:
        """The form with its blanks filled, as `vkrunner.triage.fuzz.forms` describes them."""
        random, bits = self._random, type_.scalar.bits
        repeated = {name: self.value(type_, depth - 1) for name in "xy" if f"${name}" in form}
        operands = count()
        floats = [each for each in SCALARS if (each.kind, each.bits) == ("float", bits)]
        makers: dict[str, Callable[[], object]] = {
            "a": lambda: self.or_constant(type_, depth) if next(operands) else self.value(type_, depth),
            "x": lambda: repeated["x"],
            "y": lambda: repeated["y"],
            "k": lambda: self.constant(type_),
            "shift": lambda: literal(
                type_, random.choice((bits - 1, bits // 2, bits - 8, random.randrange(bits)))
            ),
            "divisor": lambda: literal(type_, max(1, edge_bits(random, bits) % ((1 << bits) - 1))),
            "u": lambda: self.value(WORD, depth - 1),
            "b": lambda: self.condition(depth),
            "v": lambda: self.value(Value(BOOL, type_.length), depth),
            "offset": lambda: random.choice(
                (0, 8, 16, random.randrange(17), f"int({self.value(WORD, 0)} % 17u)")
            ),
            "T": lambda: type_,
            "I": lambda: Value(INT, type_.length),
            "F": lambda: Value(floats[0], type_.length),
            "top": lambda: literal(type_, bits - 1),
            "most": lambda: literal(type_, (1 << (bits - 1)) - 1),
        }

        def filled(blank: re.Match[str]) -> str:
            name = blank[1]
            if name in makers:
                return str(makers[name]())
            return literal(type_, int(name.removeprefix("n").replace("_", "-")))

        return _BLANK.sub(filled, form)
