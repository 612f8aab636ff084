"""A module as its specialization leaves it, for the validator, which skips what may yet change."""

from array import array
from collections.abc import Iterator

from spvasm import grammar
from spvasm.binary import HEADER_WORDS
from vkrunner.model.program import LinkedStage

_DECORATE, _ARRAY, _FUNCTION, _SPEC_CONSTANT, _CONSTANT = (
    grammar.opcode(f"Op{name}") for name in ("Decorate", "TypeArray", "Function", "SpecConstant", "Constant")
)
_SPEC_ID = grammar.enumerant("Decoration", "SpecId")


def _declarations(words: "array[int]") -> Iterator[tuple[int, int]]:
    """The opcode and position of each instruction before the first function."""
    at = HEADER_WORDS
    while at < len(words) and (opcode := words[at] & 0xFFFF) != _FUNCTION:
        yield opcode, at
        at += max(words[at] >> 16, 1)


def with_fixed_lengths(module: LinkedStage) -> bytes | None:
    """A copy in which the specialized lengths of arrays are plain constants; None if there are none."""
    words, given = array("I", module.binary), dict(module.specialization)
    declarations = list(_declarations(words))
    lengths = {words[at + 3] for opcode, at in declarations if opcode == _ARRAY}
    decorations = {
        words[at + 1]: at
        for opcode, at in declarations
        if opcode == _DECORATE and words[at + 2] == _SPEC_ID and words[at + 1] in lengths
        if len(given.get(words[at + 3], b"")) in (4, 8)
    }
    for opcode, at in declarations:
        if opcode == _SPEC_CONSTANT and words[at + 2] in decorations:
            value = array("I", given[words[decorations[words[at + 2]] + 3]])
            words[at] += _CONSTANT - _SPEC_CONSTANT
            words[at + 3 : at + 3 + len(value)] = value
    for at in sorted(decorations.values(), reverse=True):
        del words[at : at + 4]
    return words.tobytes() if decorations else None
