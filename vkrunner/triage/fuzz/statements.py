"""Random statements. Every loop ends, and no two invocations race.

An invocation writes only its own words of `dst`, `reals` and `tile`, and its own element of other shared
arrays. Each word of `totals` takes one kind of atomic, whose order does not matter.
"""

from collections.abc import Callable
from itertools import count
from random import Random
from typing import NamedTuple

from vkrunner.triage.fuzz.expressions import Expressions, Variable, convert
from vkrunner.triage.fuzz.forms import INEXACT
from vkrunner.triage.fuzz.palette import Palette
from vkrunner.triage.fuzz.types import CONDITION, INT, UINT, WORD, Type, Value

OWN_WORDS = 4  # of each invocation, in `dst` and in `tile`
# The atomics whose order does not matter, with the operand that changes nothing. Each has a word of `totals`.
ORDER_FREE = {"Add": 0, "Min": 0xFFFFFFFF, "Max": 0, "And": 0xFFFFFFFF, "Or": 0, "Xor": 0}
_DEPTH = 2  # of an expression
_MOST_NESTING = 4
_MOST_LOOPS = 2  # one inside the other

# In place of a value, and equal to it in a subgroup of any size. `$x` is a variable.
_SUBGROUP_IDENTITIES = {
    "subgroupInclusiveAdd($x) - subgroupExclusiveAdd($x)": "subgroup.arithmetic",
    "subgroupInclusiveXor($x) ^ subgroupExclusiveXor($x)": "subgroup.arithmetic",
    "min(subgroupMax($x), $x)": "subgroup.arithmetic",
    "max(subgroupInclusiveMin($x), $x)": "subgroup.arithmetic",
    "subgroupAnd($x) | $x": "subgroup.arithmetic",
    "subgroupShuffle($x, gl_SubgroupInvocationID)": "subgroup.shuffle",
    "subgroupBroadcastFirst($x) + ($x - subgroupBroadcastFirst($x))": "subgroup.ballot",
    "subgroupShuffleUp($x, 0u)": "subgroup.shuffle_relative",
    "subgroupShuffleXor($x, 0u)": "subgroup.shuffle",
    "subgroupClusteredMul($x, 1u)": "subgroup.clustered",
}
_VOTE_IDENTITIES = {
    "subgroupAny($x) && $x": "subgroup.vote",
    "subgroupAll($x) || $x": "subgroup.vote",
    "subgroupBallotBitExtract(subgroupBallot($x), gl_SubgroupInvocationID)": "subgroup.ballot",
    "subgroupInverseBallot(subgroupBallot($x))": "subgroup.ballot",
}


class Function(NamedTuple):
    name: str
    result: Type
    parameters: list[tuple[str, Type]]  # each after its qualifier


class Place(NamedTuple):
    """Where a statement is, which decides what it may be."""

    result: Type | None = None  # of the function. `main` has none, and never returns early
    jumps: tuple[str, ...] = ()
    nesting: int = 0
    loops: int = 0


def as_word(text: str, type_: Value) -> str:
    """A `uint` that depends on all of a value."""
    if type_.length > 1:
        words = [as_word(f"{text}.{name}", Value(type_.scalar)) for name in "xyzw"[: type_.length]]
        return " + ".join(f"{word} * {2 * place + 1}u" if place else word for place, word in enumerate(words))
    if type_.scalar.bits == 64 and type_.scalar.kind != "float":
        return f"(uint({text}) + uint({text} >> 32) * 9u)"
    return convert(text, type_, WORD)


class Statements:
    def __init__(self, random: Random, palette: Palette, expressions: Expressions) -> None:
        self._random, self._palette, self._expressions = random, palette, expressions
        self._numbers = count(1)
        self.functions: list[Function] = []
        self.aggregates: list[Type] = []
        # The word that stands for each kind in the palette, how it is made, and how often.
        kinds: list[tuple[str, Callable[[Place], str], int]] = [
            ("if", self._branch, 4),
            ("for", self._for, 2),
            ("while", self._while, 1),
            ("do", self._do, 1),
            ("switch", self._switch, 2),
            ("break", self._jump, 4),
            ("call", self._call, 3),
            ("tile", self._tile, 2),
            ("atomicAdd", self._atomic, 2),
            ("uaddCarry", self._extended, 1),
            ("modf", self._float_parts, 1),
            ("reals", self._inexact, 1),
        ]
        self._kinds: list[tuple[Callable[[Place], str], int]] = [
            (self._assignment, 8),
            (self.declaration, 2),
            (self.output, 2),
        ]
        self._kinds += [(make, weight) for word, make, weight in kinds if palette.has(word)]
        if palette.has("subgroups", "subgroup.basic", 0.3):
            self._kinds.append((self._subgroup, 3))

    def name(self, stem: str) -> str:
        return f"{stem}{next(self._numbers)}"

    def any_type(self) -> Type:
        is_aggregate = self.aggregates and self._random.random() < 0.3
        return self._random.choice(self.aggregates) if is_aggregate else self._expressions.any_type()

    def _value(self, type_: Type, depth: int = _DEPTH) -> str:
        depth = depth if isinstance(type_, Value) else 0
        return self._expressions.whole(type_, lambda leaf: self._expressions.or_constant(leaf, depth))

    def _condition(self) -> str:
        return self._expressions.condition(_DEPTH)

    def _target(self) -> tuple[str, Value]:
        return self._expressions.part(
            self._random.choice([v for v in self._expressions.variables if v.writable])
        )

    def _assigned(self, text: str, type_: Value) -> str:
        """A statement that puts this value in some variable."""
        target, target_type = self._target()
        if type_.length not in (1, target_type.length):
            text, type_ = f"({text}).x", Value(type_.scalar)
        return f"{target} = {convert(f'({text})', type_, target_type)};"

    def _own_word(self, array: str, owner: str) -> str:
        return f"{array}[{owner} * {OWN_WORDS}u + ({self._expressions.index(OWN_WORDS)})]"

    def statement(self, place: Place) -> str:
        """A kind that cannot stand in this place gives no text, and another is drawn."""
        weights = [weight for _, weight in self._kinds]
        while True:
            [(make, _)] = self._random.choices(self._kinds, weights)
            if text := make(place):
                return text

    def _block(self, place: Place, *visible: Variable) -> str:
        variables = self._expressions.variables
        outer = len(variables)
        variables += visible
        inner = place._replace(nesting=place.nesting + 1)
        statements = [self.statement(inner) for _ in range(self._random.randint(1, 3))]
        if self._random.random() < 0.15 and self._palette.has("break"):
            statements.append(self._leave(place))
        del variables[outer:]
        return f"{{ {' '.join(statements)} }}"

    def declaration(self, place: Place) -> str:
        variable = Variable(self.name("v"), self.any_type())
        text = f"{variable.type} {variable.text} = {self._value(variable.type)};"
        self._expressions.variables.append(variable)
        return text

    def _assignment(self, place: Place) -> str:
        aggregates = [v for v in self._expressions.variables if v.writable and not isinstance(v.type, Value)]
        if aggregates and self._random.random() < 0.1:
            variable = self._random.choice(aggregates)
            return f"{variable.text} = {self._value(variable.type)};"
        target, type_ = self._target()
        if type_.length > 1 and self._random.random() < 0.4:
            names = self._random.sample("xyzw"[: type_.length], self._random.randint(1, type_.length))
            target += (
                f"[{self._expressions.index(type_.length)}]" if len(names) == 1 else f".{''.join(names)}"
            )
            type_ = Value(type_.scalar, len(names))
        is_integer = type_.scalar.kind in ("signed", "unsigned")
        operator = self._random.choice(("=", "+=", "^=", "-=")) if is_integer else "="
        return f"{target} {operator} {self._value(type_, self._random.choice((1, 2, 2, 3)))};"

    def output(self, place: Place) -> str:
        word = as_word(*self._expressions.part(self._random.choice(self._expressions.variables)))
        return f"{self._own_word('dst', 'id')} += {word};"

    def _branch(self, place: Place) -> str:
        if place.nesting >= _MOST_NESTING - 1:
            return ""
        text = f"if ({self._condition()}) {self._block(place)}"
        return f"{text} else {self._block(place)}" if self._random.random() < 0.4 else text

    def _loop(self, place: Place, *forms: str) -> str:
        """The body can read the counter `$i`, and cannot write it."""
        if place.nesting >= _MOST_NESTING - 1 or place.loops >= _MOST_LOOPS:
            return ""
        counter = self.name("i")
        turns = self._random.choice((f"{self._random.randint(1, 4)}u", f"({self._value(WORD, 1)} & 3u)"))
        inside = place._replace(jumps=("break", "continue"), loops=place.loops + 1)
        text = self._random.choice(forms).replace("$i", counter).replace("$turns", turns)
        body = self._block(inside, Variable(counter, WORD, writable=False))
        return text.replace("$condition", self._condition()).replace("$body", body)

    def _for(self, place: Place) -> str:
        return self._loop(
            place,
            "for (uint $i = 0u; $i < $turns; $i++) $body",
            "for (uint $i = $turns; $i > 0u; $i--) $body",
            "for (uint $i = $turns; $i < 7u; $i += 3u) $body",
            "for (uint $i = 0u; $i < 3u && $condition; $i++) $body",
        )

    def _while(self, place: Place) -> str:
        return self._loop(
            place,
            "uint $i = 0u; while ($i++ < $turns) $body",
            "uint $i = 0u; while (true) { if (++$i > $turns) break; $body }",
        )

    def _do(self, place: Place) -> str:
        return self._loop(place, "uint $i = 0u; do $body while (++$i < $turns);")

    def _switch(self, place: Place) -> str:
        if place.nesting >= _MOST_NESTING - 2:
            return ""
        labels = [f"case {number}u:" for number in self._random.sample(range(4), self._random.randint(1, 3))]
        if self._random.random() < 0.7:
            labels.insert(self._random.randint(0, len(labels)), "default:")
        selector = self._value(WORD, 1)
        inside = place._replace(jumps=("break", *place.jumps), nesting=place.nesting + 1)
        cases = [
            f"{label} {self._block(inside)} {self._random.choice(('break;', 'break;', ''))}"
            for label in labels
        ]
        return f"switch ({selector} & 3u) {{ {' '.join(cases)} }}"

    def _leave(self, place: Place) -> str:
        ways = [*place.jumps, *([f"return {self._value(place.result, 1)}"] if place.result else [])]
        return f"{self._random.choice(ways)};" if ways else ""

    def _jump(self, place: Place) -> str:
        jump = self._leave(place)
        return f"if ({self._condition()}) {jump}" if jump else ""

    def _call(self, place: Place) -> str:
        loops = place.loops + 1 if place.result else place.loops  # Its function may be called in one.
        if not self.functions or loops >= _MOST_LOOPS:
            return ""
        function, before, arguments = self._random.choice(self.functions), [], []
        for qualifier, type_ in function.parameters:
            alike = [v.text for v in self._expressions.variables if v.writable and v.type == type_]
            if not qualifier:
                arguments.append(self._value(type_, 1))
            elif alike:
                arguments.append(self._random.choice(alike))
            else:
                arguments.append(self.name("v"))
                before.append(f"{type_} {arguments[-1]} = {self._value(type_, 0)};")
        result = Variable(self.name("v"), function.result)
        call = f"{result.type} {result.text} = {function.name}({', '.join([*arguments, 'id'])});"
        self._expressions.variables.append(result)
        return " ".join([*before, call, self._assigned(*self._expressions.part(result))])

    def _tile(self, place: Place) -> str:
        word = self._own_word("tile", "gl_LocalInvocationIndex")
        return self._random.choice((f"{word} += {self._value(WORD)};", self._assigned(word, WORD)))

    def _atomic(self, place: Place) -> str:
        if self._random.random() < 0.4:
            slot, name = self._random.choice(list(enumerate(ORDER_FREE)))
            return f"atomic{name}(totals[{slot}], {self._value(WORD)});"
        own = self._own_word("dst", "id")
        if self._palette.has("tile") and self._random.random() < 0.5:
            own = self._own_word("tile", "gl_LocalInvocationIndex")
        name = self._random.choice((*ORDER_FREE, "Exchange", "CompSwap"))
        operands = [own, self._value(WORD, 1)]
        if name == "CompSwap":
            operands.append(self._value(WORD, 1))
        old = self.name("old")
        return f"uint {old} = atomic{name}({', '.join(operands)}); {self._assigned(old, WORD)}"

    def _extended(self, place: Place) -> str:
        name = self._random.choice(("uaddCarry", "usubBorrow", "umulExtended", "imulExtended"))
        type_ = Value(INT if name[0] == "i" else UINT, self._random.choice(self._palette.lengths))
        high, low = self.name("high"), self.name("low")
        operands = f"{self._value(type_, 1)}, {self._value(type_, 1)}, {high}"
        call = f"{name}({operands}, {low})" if "mul" in name else f"{low} = {name}({operands})"
        return f"{type_} {high}, {low}; {call}; {self._assigned(f'{high} ^ {low}', type_)}"

    def _float_parts(self, place: Place) -> str:
        type_ = self._expressions.any_type()
        if type_.scalar.kind != "float":
            return ""
        operand, part, rest = self._value(type_), self.name("part"), self.name("rest")
        if self._random.random() < 0.5:
            parts = f"{type_} {part}, {rest} = modf({operand}, {part});"
            return f"{parts} {self._assigned(part, type_)} {self._assigned(rest, type_)}"
        exponents = Value(INT, type_.length)
        return f"{exponents} {part}; frexp({operand}, {part}); {self._assigned(part, exponents)}"

    def _inexact(self, place: Place) -> str:
        """The result goes straight to a buffer, where the reference gives it a range."""
        forms = [form for form in INEXACT if self._palette.has(form.partition("(")[0])]
        if not forms:
            return ""
        form = self._random.choice(forms).replace("$unit", "(float($u & 0xffffu) * 0.0000152587890625)")
        form = form.replace("$wide", "(float(($u & 0xffffu) + 1u) * 0.00390625)")
        return f"reals[id] = {self._expressions.fill(form, WORD, 1)};"

    def _subgroup(self, place: Place) -> str:
        """Rarely within a construct, where a driver may split a subgroup and the result is no evidence."""
        if place.nesting and self._random.random() < 0.8:
            return ""
        return self._random.choice((self._subgroup_total, self._subgroup_identity, self._subgroup_vote))()

    def _subgroup_total(self) -> str:
        if not self._palette.supports("subgroup.arithmetic"):
            return ""
        slot, (name, neutral) = self._random.choice(list(enumerate(ORDER_FREE.items())))
        total = self.name("total")
        once = f"subgroupElect() ? {total} : {neutral:#x}u"
        return f"uint {total} = subgroup{name}({self._value(WORD)}); atomic{name}(totals[{slot}], {once});"

    def _subgroup_identity(self) -> str:
        type_ = self._expressions.any_type()
        is_usable = type_.scalar.bits == 32 or self._palette.supports("shaderSubgroupExtendedTypes")
        if type_.scalar.kind in ("float", "bool") or not is_usable:
            return ""
        return self._identity(_SUBGROUP_IDENTITIES, type_, self._value(type_))

    def _subgroup_vote(self) -> str:
        return self._identity(_VOTE_IDENTITIES, CONDITION, self._condition())

    def _identity(self, forms: dict[str, str], type_: Value, value: str) -> str:
        form, feature = self._random.choice(list(forms.items()))
        if not self._palette.has(form.partition("(")[0], feature):
            return ""
        operand, result = self.name("mine"), self.name("same")
        declared = f"{type_} {operand} = {value}, {result} = {form.replace('$x', operand)};"
        return f"{declared} {self._assigned(result, type_)}"
