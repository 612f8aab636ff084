"""Turns instructions, each a list of tokens, into words."""

from collections.abc import Iterable, Sequence

from spvasm import grammar
from spvasm.binary import MAX_WORDS, read_string
from spvasm.errors import Error, quoted
from spvasm.literals import Integer, Number, float_type, parse_string
from spvasm.operands import EXTENDED, ID, NUMBER, STRING, WORD, Expected, ExtendedSet, Form, extended_set

NO_MORE_OPERANDS = "takes no more operands"


class Refusal(Error):
    """An error at a token of an instruction. An index past the last token means that one is missing."""

    def __init__(self, message: str, index: int) -> None:
        super().__init__(message)
        self.index = index


class Forms(dict[str, Form]):
    """The opcodes of a SPIR-V version, by name."""

    def __init__(self, version: tuple[int, int]) -> None:
        self.version = version

    def __missing__(self, name: str) -> Form:
        form = Form(grammar.table("Op").find(name))
        if form.since > self.version:
            needed, target = ("{}.{}".format(*version) for version in (form.since, self.version))
            raise Error(f"{name} needs SPIR-V {needed}, but the target is SPIR-V {target}")
        self[name] = form
        return form


class Encoder:
    """A module being assembled. `ids` numbers a name when it is first looked up."""

    def __init__(self, forms: Forms, ids: dict[str, int]) -> None:
        self.forms = forms
        self.ids = ids
        self.words: list[int] = []
        self.value_types: dict[int, int] = {}  # each defined id that has a type → that type
        self.untyped: set[int] = set()  # the other ids that are defined
        self.types: dict[int, Number | None] = {}  # each type → how its literals are read, if it is a scalar
        self.imports: dict[int, ExtendedSet] = {}

    def encode_all(self, instructions: Iterable[list[str]]) -> None:
        """Instructions whose operands are all ids are most of a module, and skip `encode` for speed."""
        forms, ids, words, define = self.forms, self.ids, self.words, self.value_types.setdefault
        for tokens in instructions:
            count = len(tokens)
            if count > 2 and tokens[1] == "=":
                form = forms[tokens[2]]
                operands = count - 4  # after `%result = OpName %type`
                if form.has_type and (head := form.heads.get(operands)):
                    type_id = ids[tokens[3]]
                    result = ids[tokens[0]]
                    define(result, type_id)
                    if operands == 2:
                        words += (head, type_id, result, ids[tokens[4]], ids[tokens[5]])
                    elif operands == 1:
                        words += (head, type_id, result, ids[tokens[4]])
                    else:
                        words += (head, type_id, result)
                        for token in tokens[4:]:
                            words.append(ids[token])
                elif not form.has_result:
                    raise Error("a result where the opcode has none")
                elif count == 3 and form.name == "OpLabel":
                    words += (form.heads[0], ids[tokens[0]])
                    self.untyped.add(words[-1])
                else:
                    self.encode(form, tokens)
            elif count:
                form = forms[tokens[0]]
                if form.has_result:
                    raise Error("no result where the opcode has one")
                if head := form.heads.get(count - 1):
                    words.append(head)
                    for token in tokens[1:]:
                        words.append(ids[token])
                else:
                    self.encode(form, tokens)

    def encode(self, form: Form, tokens: list[str], leave_open: bool = False) -> Expected:
        """Write an instruction, and return the operands that it could still take.

        With `leave_open` the caller adds raw words, and then calls `end`.
        """
        ids, words, state = self.ids, self.words, form.operands
        start = len(words)
        remaining = iter(tokens[3:] if form.has_result else tokens[1:])
        try:
            if form.has_type:
                words += (form.opcode, ids[next(remaining)], ids[tokens[0]])
            elif form.has_result:
                words += (form.opcode, ids[tokens[0]])
            else:
                words.append(form.opcode)
            for token in remaining:
                if state.category == ID:
                    words.append(ids[token])
                    state = state.rest
                elif state.category == WORD:
                    word, state = state.tokens.get(token) or state.parse(token)
                    words.append(word)
                else:
                    state = self._in_context(form, start, state, token)
        except StopIteration:
            raise Refusal(f"{form.name} needs another operand: its result's type", len(tokens)) from None
        except Error as error:
            raise Refusal(error.message, len(tokens) - 1 - len(list(remaining))) from None
        if not leave_open:
            if not state.optional:
                raise Refusal(f"{form.name} needs another operand: {state.describe()}", len(tokens))
            self.end(form, start)
        return state

    def _in_context(self, form: Form, start: int, state: Expected, token: str) -> Expected:
        """Write an operand whose meaning depends on what came before it."""
        words = self.words
        if state.category == STRING:
            self.write_string(form.name, start, token)
        elif state.category == NUMBER:
            subject = words[start + 1]
            if form.name == "OpSwitch":
                number = self.types.get(self.value_types.get(subject, -1))
                if not isinstance(number, Integer):
                    raise Error("the selector of OpSwitch must be an integer that is defined above it")
            elif (number := self.types.get(subject)) is None:
                raise Error(
                    f"the type of {form.name} must be an integer or float type that is defined above it"
                )
            words += number.parse(token)
        elif state.category == EXTENDED:
            word, state = self.imported(words[start + 3]).parse(token, state)
            words.append(word)
            return state
        else:
            raise Error(f"{quoted(token)} is left over: {form.name} {NO_MORE_OPERANDS}")
        return state.rest

    def write_string(self, opcode: str, start: int, token: str) -> None:
        string = parse_string(token)
        self.words += string
        if opcode == "OpExtInstImport":
            result = self.words[start + 1]
            if result in self.imports:
                raise Error("this id already names an imported instruction set")
            self.imports[result] = extended_set(read_string(string, 0)[0])

    def imported(self, set_id: int) -> ExtendedSet:
        if set_id not in self.imports:
            raise Error("the set of an extended instruction must be an OpExtInstImport above it")
        return self.imports[set_id]

    def end(self, form: Form, start: int) -> None:
        """Complete the instruction at `start`, and note what it defines."""
        words = self.words
        count = len(words) - start
        if count > MAX_WORDS:
            raise Refusal(f"this {form.name} has {count} words; an instruction can have {MAX_WORDS}", 0)
        words[start] |= count << 16
        if form.has_type:
            self.value_types.setdefault(words[start + 2], words[start + 1])
        elif form.has_result:
            result = words[start + 1]
            self.untyped.add(result)
            if form.is_type:
                if result in self.types:
                    raise Refusal("this id already names a type", 0)
                scalar = form.name in ("OpTypeInt", "OpTypeFloat")
                self.types[result] = _number_type(form.name, words[start + 2 :]) if scalar else None


def _number_type(opcode: str, operands: Sequence[int]) -> Number:
    if not (len(operands) == 2 or (len(operands) == 1 and opcode == "OpTypeFloat")):
        raise Refusal(f"{opcode} has the wrong number of operands", 2)
    bits = operands[0]
    if opcode == "OpTypeInt":
        return Integer(bits, signed=operands[1] != 0)
    if len(operands) == 1:
        return float_type(bits, None)
    encoding = grammar.table("FPEncoding").by_value.get(operands[1])
    if encoding is None:
        raise Refusal(f"unknown FPEncoding {operands[1]}", 4)
    number = float_type(bits, encoding.name)
    if number.bits != bits:
        raise Refusal(f"{encoding.name} is {number.bits} bits wide, not {bits}", 3)
    return number
