"""The assembler's slow reader. It goes token by token, so it takes any layout and raw words such as `!7`,
and can give the line and column of an error.
"""

import re
from collections.abc import Iterator
from itertools import islice

from spvasm import grammar
from spvasm.binary import MAX_WORDS
from spvasm.encoder import NO_MORE_OPERANDS, Encoder, Forms, Refusal
from spvasm.errors import Error, quoted, suggestion
from spvasm.literals import IEEE, UINT32, Integer, parse_integer
from spvasm.operands import END, Form

# Comments and blanks, then a token. A backslash escapes any character, and quotes may open mid-token.
_TOKEN = re.compile(
    r"""(?:[ \t\r\n]++|;[^\n]*+)*+
        (?:([,()]|(?:[^ \t\r\n;,()"\\]++|\\.?|"(?:[^"\\]++|\\.?)*+"?)++)|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_OPCODE = re.compile("Op[A-Z]")
_ID = re.compile("%[A-Za-z0-9_]+")
_INT32 = Integer(32, signed=True)
# Between two opcodes. This is more than one instruction holds, since raw words can spell many instructions.
_MAX_TOKENS = 1 << 22
_MAX_WARNINGS = 20
# What a refused token most likely means, by how it begins.
_HINTS: dict[str | tuple[str, ...], str] = {
    ("//", "/*", "#"): "this is not SPIR-V assembly, where a comment begins with ;",
    "\ufeff": "the text begins with a byte order mark; decode it as utf-8-sig",
    ",": "operands are separated by spaces, not commas",
}


class _CheckedIds(dict[str, int]):
    def __init__(self, fixed: dict[str, int], numbers: Iterator[int]) -> None:
        super().__init__(fixed)
        self.numbers = numbers

    def __missing__(self, token: str) -> int:
        if not _ID.fullmatch(token):
            raise Error(_not_an_id(token))
        self[token] = number = next(self.numbers)
        return number


def _not_an_id(token: str) -> str:
    if token.startswith("%"):
        return f"{quoted(token)} is not an id: after % come only letters, digits and underscores"
    return f"expected an id, which begins with %, not {quoted(token)}"


def encode(text: str, forms: Forms, fixed: dict[str, int], free_numbers: Iterator[int]) -> Encoder:
    module = Encoder(forms, _CheckedIds(fixed, free_numbers))
    for tokens, offsets in _instructions(text):
        try:
            _encode_instruction(module, tokens)
        except Refusal as refusal:
            raise _explained(refusal, forms, text, tokens, offsets) from None
    return module


def _explained(refusal: Refusal, forms: Forms, text: str, tokens: list[str], offsets: list[int]) -> Error:
    """The error for a refused token, with its place.

    A line with a misspelt start, such as `opReturn`, is read as more operands of the instruction above it.
    Where the refused token begins such a line, the error says what is wrong with that line instead.
    """
    first = refusal.index - (tokens[refusal.index : refusal.index + 1] == ["="])
    if 0 < first < len(tokens) and "\n" in text[offsets[first - 1] + len(tokens[first - 1]) : offsets[first]]:
        start = " ".join(tokens[first : first + 2])
        if refusal.message.endswith(NO_MORE_OPERANDS) or re.match(r"%\S* ?=|(?i:op)", start):
            try:
                _form(forms, tokens[first:])
            except Refusal as better:
                refusal = Refusal(better.message, first + better.index)
    if refusal.index >= len(tokens):
        return located(refusal.message, text, offsets[-1] + len(tokens[-1]))
    token = tokens[refusal.index]
    hint = next((hint for start, hint in _HINTS.items() if token.startswith(start)), None)
    return located(hint or refusal.message, text, offsets[refusal.index])


def located(message: str, text: str, offset: int) -> Error:
    start = text.rfind("\n", 0, offset) + 1
    line = text[start : offset + 200].partition("\n")[0]
    return Error(message, text.count("\n", 0, start) + 1, offset - start + 1, line)


def _instructions(text: str) -> Iterator[tuple[list[str], list[int]]]:
    """The tokens from one `OpName` or `%id = OpName` to the next, with their offsets."""
    tokens: list[str] = []
    offsets: list[int] = []
    for match in _TOKEN.finditer(text):
        token = match[1]
        if token is None:
            break
        if token[0] == "O" and _OPCODE.match(token):
            assigns = len(tokens) > 1 and tokens[-1] == "=" and tokens[-2][0] == "%"
            if start := len(tokens) - (2 if assigns else 0):
                yield tokens[:start], offsets[:start]
                del tokens[:start], offsets[:start]
        elif len(tokens) > _MAX_TOKENS:
            raise located(f"more than {_MAX_TOKENS} operands follow one opcode", text, offsets[0])
        tokens.append(token)
        offsets.append(match.start(1))
    if tokens:
        yield tokens, offsets


def _encode_instruction(module: Encoder, tokens: list[str]) -> None:
    start = len(module.words)
    if tokens[0][0] == "!":
        _write_raw(module, "", start, tokens, range(len(tokens)))
        return
    if tokens[0] == "OpUnknown":
        _encode_unknown(module, tokens)
        return
    form = _form(module.forms, tokens)
    first_raw = next((index for index, token in enumerate(tokens) if token[0] == "!"), None)
    if first_raw is None:
        module.encode(form, tokens)
        return
    raw = range(first_raw, len(tokens))
    if form.has_type and first_raw == 3:  # `%result = OpName !type`: the result goes after the raw word
        module.words.append(form.opcode)
        _write_raw(module, form.name, start, tokens, raw[:1])
        module.words.append(module.ids[tokens[0]])
        raw = raw[1:]
    elif module.encode(form, tokens[:first_raw], leave_open=True).category == END:
        # The instruction is complete, so the raw words begin another.
        module.end(form, start)
        _write_raw(module, "", len(module.words), tokens, raw)
        return
    elif form.name.startswith("OpExtInst") and len(module.words) == start + 4 and form.has_type:
        _check_import(module, start, first_raw - 1)
    _write_raw(module, form.name, start, tokens, raw)
    module.end(form, start)


def _form(forms: Forms, tokens: list[str]) -> Form:
    first = tokens[0]
    assigns = first[0] == "%"
    if assigns and tokens[1:2] != ["="]:
        if "=" in "".join(tokens[:2]):
            raise Refusal("the = after a result needs a space on each side", 0)
        raise Refusal(f"expected = after the result {quoted(first)}", 1)
    if assigns and not _ID.fullmatch(first):
        raise Refusal(_not_an_id(first), 0)
    index = 2 if assigns else 0
    if index == len(tokens):
        raise Refusal("expected an opcode", index)
    if tokens[index] == "OpUnknown":
        raise Refusal("OpUnknown takes its result as an operand, not before =", 0)
    try:
        form = forms[tokens[index]]
    except Error as error:
        raise Refusal(error.message, index) from None
    if form.has_result and not assigns:
        raise Refusal(f"{first} has a result: write %name = {first}", 0)
    if assigns and not form.has_result:
        raise Refusal(f"{form.name} has no result to assign to {first}", 0)
    return form


def _encode_unknown(module: Encoder, tokens: list[str]) -> None:
    """`OpUnknown(opcode, word count)`, then a token for each further word."""
    numbers = []
    for index, part in enumerate(("OpUnknown", "(", range(0x10000), ",", range(1, 0x10000), ")")):
        token = tokens[index] if index < len(tokens) else ""
        if isinstance(part, range) and (number := parse_integer(token)) is not None and number in part:
            numbers.append(number)
        elif token != part:
            raise Refusal("expected OpUnknown(opcode, word count), both below 65536", index)
    opcode, count = numbers
    end = 5 + count
    if len(tokens) < end or (len(tokens) > end and tokens[end][0] != "!"):
        message = f"a word count of {count} takes {count - 1} operands, not {len(tokens) - 6}"
        raise Refusal(message, min(end, len(tokens)))
    start = len(module.words)
    module.words.append(count << 16 | opcode)
    entry = grammar.table("Op").by_value.get(opcode)
    _write_raw(module, entry.name if entry else "", start, tokens, range(6, end))
    _write_raw(module, "", len(module.words), tokens, range(end, len(tokens)))


def _write_raw(module: Encoder, opcode: str, start: int, tokens: list[str], indices: range) -> None:
    """After a raw word the grammar no longer applies: each token is taken for what it looks like."""
    words = module.words
    for index in indices:
        token = tokens[index]
        try:
            if token[0] == "!":
                word = parse_integer(token[1:])
                if word is None or not 0 <= word < 2**32:
                    raise Error(f"{quoted(token)} is not a raw word: ! takes an unsigned 32-bit integer")
                words.append(word)
            elif token[0] == "%":
                words.append(module.ids[token])
                module.untyped.add(words[-1])  # a raw instruction may define it, so do not warn
                if opcode in ("OpExtInst", "OpExtInstWithForwardRefsKHR") and len(words) == start + 4:
                    _check_import(module, start, index)
            elif token[0] == '"':
                module.write_string(opcode, start, token)
                if len(words) - start > MAX_WORDS:
                    raise Error(f"this string takes its instruction past {MAX_WORDS} words")
            elif token[0] in "0123456789+-.":
                words += (IEEE[32] if "." in token else _INT32 if token[0] == "-" else UINT32).parse(token)
            else:
                raise Error(f"only numbers, strings and ids can follow a raw word, not {quoted(token)}")
        except Error as error:
            raise Refusal(error.message, index) from None


def _check_import(module: Encoder, start: int, index: int) -> None:
    try:
        module.imported(module.words[start + 3])
    except Error as error:
        raise Refusal(error.message, index) from None


def undefined_ids(text: str, ids: dict[str, int], undefined: set[int]) -> Iterator[Error]:
    """A warning at the first use of each of the first few ids that nothing defines."""
    names = set(islice((name for name, number in ids.items() if number in undefined), _MAX_WARNINGS))
    defined = [name for name, number in ids.items() if number not in undefined] if len(ids) < 2000 else []
    unnamed = len(undefined) - len(names)
    for match in _TOKEN.finditer(text):
        if not names:
            break
        if (name := match[1]) in names:
            names.remove(name)
            message = f"{name[:100]} is used but never defined{suggestion(name, defined)}"
            if not names and unnamed > 0:
                message += f" ({unnamed} more ids are never defined)"
            yield located(message, text, match.start(1))
