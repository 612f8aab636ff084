"""Which operand an instruction takes next. Assembly and disassembly both walk these states.

A state is the list of operands that an instruction still takes, such as (StorageClass, IdRef?). Reading one
operand leads to the next state. That is usually the same list without its head, but an enumerant such as
`BuiltIn` puts its own operands in front. There is one `Expected` object for each list, and it remembers
which state each token or word led to, so an operand that has been seen before costs one look-up.
"""

from spvasm import grammar
from spvasm.errors import Error, quoted, suggestion
from spvasm.literals import IEEE, UINT32, Number

# The categories of operand:
#   END       no more operands
#   WORD      one word that can be read by itself: an enumerant, a mask, a 32-bit number or an opcode
#   NUMBER    a literal whose width and kind come from a type, as in OpConstant and OpSwitch
#   EXTENDED  the instruction of an OpExtInst, whose meaning comes from the imported set
END, ID, WORD, STRING, NUMBER, EXTENDED = range(6)
_CATEGORIES = {
    "LiteralString": STRING,
    "LiteralContextDependentNumber": NUMBER,
    "LiteralExtInstInteger": EXTENDED,
}
_WORD_NUMBERS: dict[str, Number] = {"LiteralInteger": UINT32, "LiteralFloat": IEEE[32]}
_OPERATION = "LiteralSpecConstantOpInteger"
_PAIRS = {
    "PairLiteralIntegerIdRef": ("LiteralContextDependentNumber", "IdRef"),
    "PairIdRefLiteralInteger": ("IdRef", "LiteralInteger"),
    "PairIdRefIdRef": ("IdRef",),  # spirv-as takes an odd number too
}
_MAX_REMEMBERED = 1024

# What OpSpecConstantOp can do. The specification lists these in prose; the grammar does not mark them.
SPECIALIZED_OPERATIONS = """
    SConvert UConvert FConvert ConvertFToS ConvertSToF ConvertFToU ConvertUToF ConvertPtrToU ConvertUToPtr
    GenericCastToPtr PtrCastToGeneric Bitcast QuantizeToF16 SNegate Not IAdd ISub IMul UDiv SDiv UMod SRem
    SMod ShiftRightLogical ShiftRightArithmetic ShiftLeftLogical BitwiseOr BitwiseXor BitwiseAnd FNegate
    FAdd FSub FMul FDiv FRem FMod VectorShuffle CompositeExtract CompositeInsert LogicalOr LogicalAnd
    LogicalNot LogicalEqual LogicalNotEqual Select IEqual INotEqual ULessThan SLessThan UGreaterThan
    SGreaterThan ULessThanEqual SLessThanEqual UGreaterThanEqual SGreaterThanEqual AccessChain
    InBoundsAccessChain PtrAccessChain InBoundsPtrAccessChain CooperativeMatrixLengthNV
    CooperativeMatrixLengthKHR UntypedAccessChainKHR UntypedInBoundsAccessChainKHR UntypedPtrAccessChainKHR
    UntypedInBoundsPtrAccessChainKHR
""".split()  # noqa: SIM905
# SPIRV-Tools writes the instructions of these sets by number only.
_NUMBERED_SETS = ("NonSemantic.DebugBreak",)


def _category(kind: str) -> int:
    if not kind:
        return END
    return ID if kind.startswith("Id") else _CATEGORIES.get(kind, WORD)


class Expected:
    """The operands that an instruction still takes."""

    __slots__ = ("category", "kind", "operands", "optional", "rest", "tokens", "words")

    def __init__(self, operands: tuple[str, ...], rest: "Expected | None" = None) -> None:
        self.operands = operands
        self.tokens: dict[str, tuple[int, Expected]] = {}  # what `parse` has returned
        self.words: dict[int, tuple[str, Expected]] = {}  # what `show` has returned
        first = operands[0] if operands else "?"
        self.optional = first.endswith(("?", "*"))
        kind = first.rstrip("?*")
        self.kind, *partner = _PAIRS.get(kind, (kind,))
        self.category = _category(self.kind)
        self.rest: Expected  # the state after this operand
        if partner:  # the pair's second half comes next, and then perhaps another pair
            self.rest = Expected((*partner, *operands), rest=self)
        elif first.endswith("*") or not operands:
            self.rest = self
        else:
            self.rest = rest or expect(operands[1:])

    def describe(self) -> str:
        if self.category == ID:
            return "an id"
        return _DESCRIPTIONS.get(self.kind) or f"an operand of kind {self.kind.rpartition('/')[2]}"

    def followed_by(self, entries: list[grammar.Entry]) -> "Expected":
        """The next state, once this operand has named these entries. Their own operands come first."""
        # An operation inside OpSpecConstantOp has no result and result type of its own.
        skipped = 2 if self.kind == _OPERATION else 0
        return expect(
            tuple(kind for entry in entries for kind in entry.operands[skipped:]) + self.rest.operands
        )

    def parse(self, token: str) -> "tuple[int, Expected]":
        """The word for a WORD's token, and the next state."""
        if self.kind in _WORD_NUMBERS:
            step = _WORD_NUMBERS[self.kind].parse(token)[0], self.rest
        else:
            entries = {entry.value: entry for entry in self._named(token)}
            word = 0
            for value in entries:
                word |= value
            step = word, self.followed_by([entries[value] for value in sorted(entries)])
        if len(self.tokens) < _MAX_REMEMBERED and len(token) < 200:
            self.tokens[token] = step
        return step

    def _named(self, token: str) -> list[grammar.Entry]:
        if self.kind == _OPERATION:
            if token not in SPECIALIZED_OPERATIONS:
                hint = suggestion(token, SPECIALIZED_OPERATIONS)
                raise Error(f"OpSpecConstantOp cannot do {quoted(token)}{hint}")
            return [grammar.table("Op").by_name["Op" + token]]
        table = grammar.table(self.kind)
        if not table.is_mask or "|" not in token:
            return [table.find(token)]
        if self.kind == "MemoryAccess" and not self.optional:
            raise Error("spirv-as takes a single MemoryAccess bit here; write several as a raw word, like !3")
        return [table.find(name) for name in token.split("|")]

    def show(self, word: int) -> "tuple[str, Expected]":
        """The text for a WORD's word, and the next state."""
        if self.kind in _WORD_NUMBERS:
            step = _WORD_NUMBERS[self.kind].show(word), self.rest
        else:
            entries = self._numbered(word)
            text = "|".join(entry.name for entry in entries)
            step = text[2:] if self.kind == _OPERATION else text, self.followed_by(entries)
        if len(self.words) < _MAX_REMEMBERED:
            self.words[word] = step
        return step

    def _numbered(self, word: int) -> list[grammar.Entry]:
        if self.kind == _OPERATION:
            entry = grammar.table("Op").by_value.get(word)
            if entry is None or entry.name[2:] not in SPECIALIZED_OPERATIONS:
                raise Error(f"OpSpecConstantOp cannot do opcode {word}")
            return [entry]
        table = grammar.table(self.kind)
        values = [1 << bit for bit in range(32) if word >> bit & 1] if table.is_mask and word else [word]
        for value in values:
            if value not in table.by_value:
                kind = self.kind.rpartition("/")[2]
                raise Error(f"unknown {kind} bit {value:#x}" if table.is_mask else f"unknown {kind} {value}")
        return [table.by_value[value] for value in values]


_DESCRIPTIONS = {
    "LiteralString": "a string",
    "LiteralInteger": "an integer",
    "LiteralFloat": "a floating-point number",
    "LiteralContextDependentNumber": "a number",
    "LiteralExtInstInteger": "an extended instruction",
    _OPERATION: "an operation, such as IAdd (without Op)",
}
_states: dict[tuple[str, ...], Expected] = {}


def expect(operands: tuple[str, ...]) -> Expected:
    return _states.get(operands) or _states.setdefault(operands, Expected(operands))


class Form:
    """The shape of an opcode's instructions."""

    __slots__ = ("first", "has_result", "has_type", "heads", "is_type", "name", "opcode", "operands", "since")

    def __init__(self, entry: grammar.Entry) -> None:
        self.name = entry.name
        self.opcode = entry.value
        self.since = entry.since
        self.has_type = "IdResultType" in entry.operands
        self.has_result = "IdResult" in entry.operands
        # spirv-as refuses a second definition of a type's id, except for Intel's types.
        self.is_type = self.has_result and entry.name.startswith("OpType") and "INTEL" not in entry.name
        self.first = 1 + self.has_type + self.has_result  # the word at which the operands begin
        # The grammar ends OpExtInst with any number of ids, but the extended instruction says how many.
        self.operands = expect(entry.operands[self.first - 1 : -1 if entry.name == "OpExtInst" else None])
        # For each number of operands that is complete and all ids: the instruction's first word.
        self.heads: dict[int, int] = {}
        state = self.operands
        for count in range(12):
            if state.optional:
                self.heads[count] = (self.first + count) << 16 | self.opcode
            if state.category != ID:
                break
            state = state.rest


class _FormsByNumber(dict[int, Form | None]):
    def __missing__(self, opcode: int) -> Form | None:
        entry = grammar.table("Op").by_value.get(opcode)
        return self.setdefault(opcode, Form(entry) if entry else None)


FORMS = _FormsByNumber()


class ExtendedSet:
    """An imported instruction set."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.non_semantic = name.startswith("NonSemantic.")
        listed = grammar.without_version(name)
        known = listed in grammar.extended_sets() and listed not in _NUMBERED_SETS
        if not known and not self.non_semantic:
            hint = suggestion(name, grammar.extended_sets())
            raise Error(f"unknown extended instruction set {quoted(name)}{hint}")
        self.table = grammar.table(listed) if known else grammar.Table(name, "", "")
        # Later versions of a non-semantic set may add operands, and all of them are ids.
        self.further = ("IdRef*",) if self.non_semantic else ()

    def parse(self, token: str, state: Expected) -> tuple[int, Expected]:
        further = self.further or state.rest.operands
        entry = self.table.by_name.get(token)
        if entry is None:
            if self.non_semantic and token.isascii() and token.isdigit():
                return UINT32.parse(token.lstrip("0") or "0")[0], expect(further)
            if not self.table.by_name:
                raise Error(f"write the instructions of {quoted(self.name)} by number, not {quoted(token)}")
            entry = self.table.find(token)
        return entry.value, expect(entry.operands + further)

    def show(self, word: int, state: Expected) -> tuple[str, Expected]:
        further = self.further or state.rest.operands
        if entry := self.table.by_value.get(word):
            return entry.name, expect(entry.operands + further)
        if not self.non_semantic:
            raise Error(f"unknown {self.name} instruction {word}")
        return str(word), expect(further)


_sets: dict[str, ExtendedSet] = {}


def extended_set(name: str) -> ExtendedSet:
    found = _sets.get(name) or ExtendedSet(name)
    if len(_sets) < _MAX_REMEMBERED and len(name) < 200:
        _sets[name] = found
    return found
