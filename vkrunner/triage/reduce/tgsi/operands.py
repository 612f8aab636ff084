"""Turns an instruction into a move of one of its sources, and reads past such moves."""

import re
from collections.abc import Iterator
from itertools import pairwise

from vkrunner.triage.reduce.tgsi.listing import Change, Listing

_VALUE = re.compile(r"(?:TEMP|IMM|SV|CONST)\[")


def operands(listing: Listing) -> Iterator[Change]:
    first_immediate = ["IMM[0].xxxx"] if listing.places("IMM") else []
    for place in reversed(listing.instructions()):
        statement = listing.statements[place]
        writes_temporary = len(statement.operands) > 1 and statement.operands[0].startswith("TEMP")
        if writes_temporary and statement.keyword != "MOV":
            target, *sources = statement.operands
            values = dict.fromkeys([*first_immediate, *filter(_VALUE.match, sources)])
            yield from ({place: f"MOV {target}, {value}"} for value in values)


def moves(listing: Listing) -> Iterator[Change]:
    """The instruction after a MOV of one channel reads its source instead."""
    for place, following in pairwise(listing.instructions()):
        move, reader = listing.statements[place], listing.statements[following]
        if move.keyword == "MOV":
            target, source = move.operands
            read = target + target[-1] * 3  # TEMP[0].x is read as TEMP[0].xxxx
            if read in reader.text:
                yield {place: "", following: reader.text.replace(read, source)}
