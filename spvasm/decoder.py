"""Words to lines of assembly.

An id may get its friendly name after it is first used. So each line is a `%` format with a field for each
of its ids, and the ids are collected in `Decoder.ids`. The disassembler fills in the names at the end.
"""

from spvasm.binary import HEADER_WORDS, Words, length_fault, read_string
from spvasm.errors import BinaryError, Error
from spvasm.literals import IEEE, Integer, Number, float_type
from spvasm.names import ID_FIELD, NAMING, Names
from spvasm.operands import (
    EXTENDED,
    FORMS,
    ID,
    NUMBER,
    STRING,
    WORD,
    Expected,
    ExtendedSet,
    Form,
    extended_set,
)

MAX_FAULTS = 100
_MAX_RAW_WORDS = 64  # shown of an instruction that cannot be read


class _Fault(Exception):
    def __init__(self, message: str, place: int) -> None:
        self.message = message
        self.place = place  # of the bad word, in its instruction


class _PlainLines(dict[int, tuple[str, bool, bool] | None]):
    """The line for each first word of a plain instruction, and whether it has a type and a result.

    An instruction is plain if all its operands are ids and it gives no id a friendly name.
    """

    def __init__(self, indent: int) -> None:
        self.margin = " " * indent
        self.assignment = f"%{indent - 3}s = " if indent else "%s = "

    def __missing__(self, head: int) -> tuple[str, bool, bool] | None:
        form, count = FORMS[head & 0xFFFF], head >> 16
        if form is None or count > 16:
            return None
        self[head] = None
        if count - form.first in form.heads and form.name not in NAMING:
            line = form.name + f" {ID_FIELD}" * (count - 1 - form.has_result)
            start = self.assignment if form.has_result else self.margin
            self[head] = start + line, form.has_type, form.has_result
        return self[head]


_PLAIN_LINES = {True: _PlainLines(indent=15), False: _PlainLines(indent=0)}


class Decoder:
    def __init__(self, words: Words, friendly: bool, indent: bool) -> None:
        self.words = words
        self.friendly = friendly
        self.plain_lines = _PLAIN_LINES[indent]
        self.margin, self.assignment = self.plain_lines.margin, self.plain_lines.assignment
        self.lines: list[str] = []
        self.starts: list[int] = []  # for each line, the index of its first word; 0 for a fault's comment
        self.ids: list[int] = []
        self.names = Names()
        self.faults: list[BinaryError] = []
        self.value_types: dict[int, int] = {}  # every defined id → its type, or 0 if it has none
        self.numbers: dict[int, tuple[Number, int]] = {}  # scalar type → its literals' form and size in words
        self.imports: dict[int, ExtendedSet] = {}

    def decode_all(self) -> None:
        """Plain instructions without a fault are most of a module, and skip `_decode` for speed."""
        words, lines, starts, ids, defined = self.words, self.lines, self.starts, self.ids, self.value_types
        plain_lines, offer = self.plain_lines, self.names.offer if self.friendly else None
        start, size = HEADER_WORDS, len(words)
        while start < size:
            head = words[start]
            end = start + (head >> 16)
            if (plain := plain_lines[head]) and end <= size and all(operands := words[start + 1 : end]):
                line, has_type, has_result = plain
                if not has_result or (result := operands[has_type]) not in defined:
                    if has_result:
                        defined[result] = operands[0] if has_type else 0
                        if offer:
                            offer(result, str(result))
                    # The binary has the type before the result, and the text has the result first.
                    ids += (result, operands[0], *operands[2:]) if has_type else operands
                    lines.append(line)
                    starts.append(start)
                    start = end
                    continue
            if len(self.faults) >= MAX_FAULTS:
                self.mark(f"giving up after {MAX_FAULTS} errors", start)
                return
            form = FORMS[head & 0xFFFF]
            start = self._decode(form, start, end) if form and end > start else self._skip(start, end)

    def mark(self, message: str, index: int) -> None:
        """Note a fault at a word, in a comment under the latest line."""
        word = f" (word {self.words[index]:#010x})" if index < len(self.words) else ""
        self.faults.append(BinaryError(f"byte {4 * index:#x}{word}: {message}", 4 * index))
        self.lines.append(f"; error: {self.faults[-1]}".replace("%", "%%"))
        self.starts.append(0)

    def _skip(self, start: int, end: int) -> int:
        """Step over an unknown instruction, or over words that begin none."""
        words = self.words
        opcode = words[start] & 0xFFFF
        if start < end <= len(words):
            parts = [f"OpUnknown({opcode}, {end - start})", *map(str, words[start + 1 : end])]
            message = f"unknown opcode {opcode}"
        else:
            end = next((index for index in range(start + 1, len(words)) if words[index] >> 16), len(words))
            parts, message = _raw(words[start:end]), length_fault(words, start)
        self.lines.append(self.margin + " ".join(parts))
        self.starts.append(start)
        self.mark(message, start)
        return end

    def _decode(self, form: Form, start: int, end: int) -> int:
        """Add an instruction's line, as far as it can be read, and return where the next one starts."""
        instruction = self.words[start:end]
        parts = [form.name]
        self.starts.append(start)
        try:
            self._operands(form, instruction, parts)
            if end > len(self.words):
                raise _Fault("", len(instruction))
            if form.has_result:
                self._define(form, instruction, parts)
            elif self.friendly and form.name in NAMING:
                self.names.learn(form.name, instruction, parts)
        except _Fault as fault:
            return self._recover(form, start, end, parts, fault)
        self.lines.append((self.assignment if form.has_result else self.margin) + " ".join(parts))
        return end

    def _recover(self, form: Form, start: int, end: int, parts: list[str], fault: _Fault) -> int:
        """Add the line of a faulty instruction, with its unread words raw. Returns where to go on."""
        present = min(end, len(self.words)) - start
        if end > len(self.words):
            # Either the module is cut short, or the count is wrong and an instruction follows the operands.
            end = start + (fault.place if fault.place >= form.first else present)
            fault = _Fault(length_fault(self.words, start), 0)
        elif fault.place >= form.first:
            parts += _raw(self.words[start + fault.place : end])
        assigned = form.has_result and present >= form.first
        self.lines.append((self.assignment if assigned else self.margin) + " ".join(parts))
        self.mark(fault.message, start + fault.place)
        return end

    def _operands(self, form: Form, instruction: Words, parts: list[str]) -> None:
        ids, state, place, count = self.ids, form.operands, form.first, len(instruction)
        if count < place:
            raise _Fault(f"{form.name} is too short to have its result", 0)
        if form.has_result:
            ids.append(instruction[place - 1])
            if form.has_type:
                ids.append(instruction[1])
                parts.append(ID_FIELD)
        try:
            while place < count:
                word, size = instruction[place], 1
                if state.category == ID:
                    if not word:
                        raise Error("an id cannot be 0")
                    ids.append(word)
                    text, state = ID_FIELD, state.rest
                elif state.category == WORD:
                    text, state = state.words.get(word) or state.show(word)
                else:
                    text, state, size = self._in_context(form, instruction, place, state)
                parts.append(text)
                place += size
        except Error as error:
            raise _Fault(error.message, place) from None
        if not state.optional:
            raise _Fault(f"{form.name} needs another operand: {state.describe()}", 0)

    def _in_context(
        self, form: Form, instruction: Words, place: int, state: Expected
    ) -> tuple[str, Expected, int]:
        """The text of an operand whose meaning depends on earlier ones, the next state, and its size."""
        if state.category == STRING:
            string, end = read_string(instruction, place)
            if form.name == "OpExtInstImport":
                self.imports[instruction[1]] = extended_set(string)
            escaped = string.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
            return f'"{escaped}"', state.rest, end - place
        if state.category == EXTENDED:
            if instruction[3] not in self.imports:
                raise Error(f"its set, id {instruction[3]}, is not an OpExtInstImport above it")
            return *self.imports[instruction[3]].show(instruction[place], state), 1
        if state.category != NUMBER:
            raise Error(f"{form.name} takes no more operands")
        is_switch = form.name == "OpSwitch"
        type_id = self.value_types.get(instruction[1], 0) if is_switch else instruction[1]
        number, size = self.numbers.get(type_id, (None, 0))
        if is_switch and not isinstance(number, Integer):
            raise Error("the selector of OpSwitch is not an integer that is defined above it")
        if number is None or not size:
            raise Error(f"the type of {form.name} is not an integer or float type that is defined above it")
        if place + size > len(instruction):
            raise Error(f"this number takes {size} words, which {form.name} does not have")
        value = instruction[place] | (instruction[place + 1] << 32 if size == 2 else 0)
        return number.show(value) if size <= 2 else "", state.rest, size

    def _define(self, form: Form, instruction: Words, parts: list[str]) -> None:
        result = instruction[form.first - 1]
        if not result or not instruction[1]:
            raise _Fault("an id cannot be 0", instruction.index(0))
        if result in self.value_types:
            raise _Fault(f"id {result} is defined a second time", form.first - 1)
        self.value_types[result] = instruction[1] if form.has_type else 0
        if form.name == "OpTypeInt":
            bits, signed = instruction[2:]
            self.numbers[result] = Integer(bits, signed != 0), (bits + 31) // 32
        elif form.name == "OpTypeFloat":
            bits, encoding = instruction[2], parts[2] if len(parts) > 2 else None
            self.numbers[result] = (
                IEEE[64] if 32 < bits <= 64 else float_type(bits, encoding),
                (bits + 31) // 32,
            )
        if self.friendly and result not in self.names:
            derived = form.name in NAMING and self.names.derive(form.name, instruction, parts)
            self.names.offer(result, derived or str(result))


def _raw(words: Words) -> list[str]:
    left_out = [f"; and {len(words) - _MAX_RAW_WORDS} more"] if len(words) > _MAX_RAW_WORDS else []
    return [f"!{word:#010x}" for word in words[:_MAX_RAW_WORDS]] + left_out
