"""Makes integers smaller, wherever they are: also the sizes of arrays and of the workgroup."""

import re
from collections.abc import Iterator

from vkrunner.triage.reduce.chances import smaller_numbers
from vkrunner.triage.reduce.clike.source import Edit, Source

_INTEGER = re.compile(r"(0[xX][0-9a-fA-F]+|[1-9]\d*)([uUlLsS]*)")
_NOT_AMOUNTS = frozenset({"binding", "set", "constant_id"})


def workgroup_size(source: Source) -> Iterator[list[Edit]]:
    for axis in "xyz":
        for place in source.mentions(f"local_size_{axis}"):
            yield from _smaller(source, place + 2, least=1)


def numbers(source: Source) -> Iterator[list[Edit]]:
    for place in range(len(source.tokens.words)):
        if source.tokens[place - 2] not in _NOT_AMOUNTS and source.tokens[place] not in ("1", "1u"):
            yield from _smaller(source, place, least=0)


def _smaller(source: Source, place: int, least: int) -> Iterator[list[Edit]]:
    if found := _INTEGER.fullmatch(source.tokens[place]):
        digits, suffix = found.groups()
        for number in smaller_numbers(int(digits, 0), least):
            spelled = hex(number) if number > 9 and not digits.isdecimal() else str(number)
            yield [Edit(place, place + 1, spelled + suffix)]
