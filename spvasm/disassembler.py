"""A binary module to the text that spirv-dis prints."""

from spvasm import grammar
from spvasm.binary import Words, read_words
from spvasm.decoder import Decoder
from spvasm.environments import TARGET_ENVS
from spvasm.errors import BinaryError

_COMMENT_COLUMN, _LAST_COMMENT_COLUMN = 50, 256
_VERSION_WORDS = {major << 16 | minor << 8 for major, minor in TARGET_ENVS.values()}
_SHORT_NAME = 32
_MAX_LONG_NAME_BYTES = 64 << 20  # what long names may add to a listing
_GREY, _RED, _GREEN, _YELLOW, _BLUE, _RESET = (f"\x1b[{code}m" for code in ("1;30", 31, 32, 33, 34, 0))


def disassemble(
    binary: bytes,
    *,
    raw_id: bool = False,
    header: bool = True,
    indent: bool = True,
    offsets: bool = False,
    color: bool = False,
) -> str:
    """The text of a module in either byte order, as spirv-dis prints it.

    A malformed module raises `BinaryError`, whose `listing` has all that could be read. Bytes of a string
    that are not UTF-8 come out as surrogate escapes, which `assemble` turns back.
    """
    words = read_words(binary)
    decoder = Decoder(words, friendly=not raw_id, indent=bool(indent))
    if words[1] not in _VERSION_WORDS:
        decoder.mark("not a version of SPIR-V that is known here", 1)
    decoder.decode_all()
    if len(binary) % 4:
        decoder.mark(f"the module ends inside a word, after {len(binary)} bytes", len(words))
    if offsets or color:
        lines = _fill(decoder, "\0").split("\0")[:-1]
        comments = _offset_comments(lines, decoder.starts, color) if offsets else [""] * len(lines)
        lines = list(map(_paint, lines)) if color else lines
        text = "".join(f"{line}{comment}\n" for line, comment in zip(lines, comments, strict=True))
    else:
        text = _fill(decoder, "\n")
    if header:
        text = _header(words) + text
    if decoder.faults:
        first, others = decoder.faults[0], len(decoder.faults) - 1
        raise BinaryError(first.message + (f" (and {others} more)" if others else ""), first.offset, text)
    return text


def _header(words: Words) -> str:
    _, version, generator, bound, schema = words[:5]
    tool = grammar.table("Generator").by_value.get(generator >> 16)
    return (
        f"; SPIR-V\n; Version: {version >> 16 & 0xFF}.{version >> 8 & 0xFF}\n"
        f"; Generator: {tool.name if tool else f'Unknown({generator >> 16})'}; {generator & 0xFFFF}\n"
        f"; Bound: {bound}\n; Schema: {schema}\n"
    )


def _fill(decoder: Decoder, line_end: str) -> str:
    """The listing, with each id's name in its field."""
    names = tuple(map(decoder.names.__getitem__, decoder.ids))
    if sum(map(len, names)) > _SHORT_NAME * len(names) + _MAX_LONG_NAME_BYTES:
        # A huge name that is used over and over would make gigabytes of a small module.
        for id_ in [id_ for id_, name in decoder.names.items() if len(name) > _SHORT_NAME]:
            del decoder.names[id_]
            decoder.names.offer(id_, str(id_))
        names = tuple(map(decoder.names.__getitem__, decoder.ids))
    return line_end.join([*decoder.lines, ""]) % names


def _offset_comments(lines: list[str], starts: list[int], color: bool) -> list[str]:
    """Each line's byte offset. As in spirv-dis, a long line moves the comments of all later lines right."""
    comments, column = [], _COMMENT_COLUMN
    before, after = (_GREY, _RESET) if color else ("", "")
    for line, start in zip(lines, starts, strict=True):
        length = len(line.encode("utf-8", "surrogateescape"))
        if start:
            column = max(length + 2, min(column, _LAST_COMMENT_COLUMN))
            column += -column % 4
        comments.append(f"{' ' * (column - length)}; {before}{4 * start:#010x}{after}" if start else "")
    return comments


def _paint(line: str) -> str:
    import re

    if line.startswith(";"):
        return _RED + line + _RESET
    result, head, operands = re.split(r"^(?:( *%\w+) = )?( *\S+)", line, maxsplit=1)[1:]
    opcode = head.strip()
    painted = [f"{_BLUE}{result}{_RESET} = {head}" if result else head]
    for place, token in enumerate(re.findall(r' ("(?:[^"\\]|\\.)*+"|\S*)', operands, re.DOTALL)):
        if token.startswith('"'):
            token = f'"{_GREEN}{token[1:-1]}{_RESET}"'
        elif token.startswith("%"):
            token = _YELLOW + token
        elif (opcode[:9], place) == ("OpExtInst", 2) or (opcode, place) == ("OpSpecConstantOp", 1):
            token = _RED + token
        elif re.fullmatch(r"-?0x.*|[\d.e+-]*", token):  # a number, and not an enumerant such as 2D
            token = _RED + token + _RESET
        painted.append(token + _RESET)
    return " ".join(painted)
