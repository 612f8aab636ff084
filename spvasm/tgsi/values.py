"""Scalars of the few kinds that TGSI has, and short ways to compute with them.

A value is the id of a SPIR-V result. Its kind is a letter:

    u  a 32-bit word. SPIR-V's operations say whether they take it as signed
    s  a word whose type is signed, for the few places that need one
    f  a float
    d  a double
    l  a 64-bit integer
    b  a boolean, which stands for the word ~0 or 0
    k  a word that is known now, held as its bits in place of an id

With a count, as in `f4`, it is a vector.
"""

from collections.abc import Callable, Mapping, Sequence

from spvasm.emit import Module

Value = tuple[int, str]  # an id and its kind
ALL_ONES = 0xFFFFFFFF

_TYPES: dict[str, Callable[[Module], int]] = {
    "u": Module.uint,
    "s": Module.integer,
    "f": Module.floating,
    "b": Module.boolean,
    "l": lambda module: module.uint(64),
    "d": lambda module: module.floating(64),
}
_ARITHMETIC = frozenset({"OpFAdd", "OpFSub", "OpFMul", "OpFDiv", "OpFNegate", "Fma"})


class _Types(dict[str, int]):
    """Declares a type when it is first used: `f` is a float, `f4` a vector of four."""

    def __init__(self, module: Module) -> None:
        self.module = module

    def __missing__(self, kind: str) -> int:
        result = self[kind] = self.module.vector(_TYPES[kind[0]](self.module), int(kind[1:] or 1))
        return result


class Values:
    def __init__(self, version: tuple[int, int], literal: bool) -> None:
        self.module = Module(version, literal)
        self.function = self.module.function()
        self.types = _Types(self.module)
        self.precise = False
        self.zero_wins = False
        self.known: dict[int, int] = {}  # the id of a constant word → its value
        # A word that is known to be a multiple of four → the (word, factor) terms that it is the sum of.
        # A term with the factor 1 is a multiple of four itself. `arithmetic.word_index` uses this.
        self.multiples: dict[int, tuple[tuple[int, int], ...]] = {}
        self._constants: dict[tuple[str, float], int] = {}
        self._words: dict[int, int] = {}
        # What the current block can reuse: (value, kind) → it cast to that kind.
        self.casts: dict[tuple[object, str], int] = {}

    def word(self, value: int) -> int:
        result = self._words.get(value)
        if result is None:
            bits = value & ALL_ONES
            result = self._words[value] = self.module.intern("OpConstant", self.types["u"], bits)
            self.known[result] = bits
        return result

    def constant(self, kind: str, value: float) -> int:
        if kind == "u":
            return self.word(int(value))
        result = self._constants.get((kind, value))
        if result is None:
            result = self._constants[kind, value] = self.module.constant(self.types[kind], value)
        return result

    def scope(self, name: str) -> int:
        return self.word(self.module.enumerant("Scope", name))

    def op(self, kind: str, name: str, *operands: int) -> int:
        """An opcode, or an instruction of GLSL.std.450."""
        if name[:2] == "Op":
            result = self.function.op(name, self.types[kind], *operands)
        else:
            result = self.function.ext(name, self.types[kind], *operands)
        if self.precise and name in _ARITHMETIC:
            self.function.decorate(result, "NoContraction")
        return result

    def exact(self, kind: str, name: str, *operands: int) -> int:
        """Arithmetic that a driver must not rearrange."""
        precise, self.precise = self.precise, True
        result = self.op(kind, name, *operands)
        self.precise = precise
        return result

    def with_word(self, name: str, operand: int, number: int) -> int:
        """An operation on a word and a literal number."""
        return self.op("u", name, operand, self.word(number))

    def compare(self, name: str, operand: int, number: float, kind: str = "u") -> int:
        return self.function.op(name, self.types["b"], operand, self.constant(kind, number))

    def add(self, operand: int, number: int) -> int:
        if operand in self.known:
            return self.word(self.known[operand] + number)
        return self.function.op("OpIAdd", self.types["u"], operand, self.word(number)) if number else operand

    def select(self, kind: str, condition: int, if_true: int, if_false: int) -> int:
        return self.function.op("OpSelect", self.types[kind], condition, if_true, if_false)

    def all(self, conditions: Sequence[int]) -> int:
        result = conditions[0]
        for condition in conditions[1:]:
            result = self.op("b", "OpLogicalAnd", result, condition)
        return result

    def any(self, conditions: Sequence[int]) -> int:
        result = conditions[0]
        for condition in conditions[1:]:
            result = self.op("b", "OpLogicalOr", result, condition)
        return result

    def vector(self, kind: str, parts: Sequence[int]) -> int:
        return parts[0] if len(parts) == 1 else self.op(f"{kind}{len(parts)}", "OpCompositeConstruct", *parts)

    def split(self, kind: str, vector: int, count: int) -> list[int]:
        if count == 1:
            return [vector]
        return [self.op(kind, "OpCompositeExtract", vector, index) for index in range(count)]

    def cast(self, value: Value, kind: str) -> int:
        """The same 32 bits as another kind. A word is a true boolean unless it is zero."""
        source, held = value
        if held == "k":
            if kind == "u":
                return self.word(source)
            if kind == "b":
                return self.constant("b", source != 0)
            return self.module.intern("OpConstant", self.types[kind], source)
        if held == kind:
            return source
        result = self.casts.get((source, kind))
        if result is None:
            if kind == "b":
                result = self.compare("OpINotEqual", self.cast(value, "u"), 0)
            elif held == "b":
                result = self.cast((self.select("u", source, self.word(ALL_ONES), self.word(0)), "u"), kind)
            else:
                result = self.function.op("OpBitcast", self.types[kind], source)
            self.casts[source, kind] = result
        return result

    def join(self, kind: str, low: int, high: int) -> int:
        """Two words as a 64-bit value."""
        result = self.casts.get(((low, high), kind))
        if result is None:
            result = self.casts[(low, high), kind] = self.op(kind, "OpBitcast", self.vector("u", [low, high]))
        return result

    def halves(self, kind: str, value: int) -> list[int]:
        low, high = self.split("u", self.op("u2", "OpBitcast", value), 2)
        self.casts[(low, high), kind] = value
        return [low, high]

    def choose(
        self,
        selector: int,
        cases: Mapping[int, Callable[[], list[int]]],
        otherwise: Callable[[], object] | None = None,
    ) -> list[int]:
        """Run the case that a word selects, and give the words that it gives; zeros if there is none."""
        function, outer = self.function, self.casts
        results: list[tuple[list[int], int]] = []
        with function.switch(selector) as switch:
            for value, case in cases.items():
                switch.case([value])
                self.casts = {}
                results.append((case(), function.block))
                switch.break_()
            switch.case(default=True)
            if otherwise:
                otherwise()
            missed = (self.word(0), function.block)
        self.casts = outer
        return [
            function.phi(self.types["u"], [*((words[n], block) for words, block in results), missed])
            for n in range(len(results[0][0]) if results else 0)
        ]

    def when(self, condition: int, body: Callable[[], list[int]]) -> list[int]:
        """Run `body` if a condition holds, and give the words that it gives, or else zeros."""
        function, outer, self.casts = self.function, self.casts, {}
        with function.if_(condition) as branch:
            words, block = body(), function.block
        self.casts = outer
        return [
            function.phi(self.types["u"], [(word, block), (self.word(0), branch.origin)]) for word in words
        ]
