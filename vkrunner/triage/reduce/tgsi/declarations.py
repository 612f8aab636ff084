"""Removes the declarations and immediates that no instruction mentions, and makes the workgroup smaller."""

import re
from collections.abc import Iterator

from vkrunner.triage.reduce.chances import smaller_numbers
from vkrunner.triage.reduce.tgsi.listing import Change, Listing

_REGISTERS = re.compile(r"\b([A-Z]+) ?\[ ?(\d+)(?: ?\.\. ?(\d+))? ?\]")
_BLOCK_SIZE = re.compile(r"(PROPERTY CS_FIXED_BLOCK_\w+) (\d+)")


def declarations(listing: Listing) -> Iterator[Change]:
    code = " ".join(listing.statements[place].text for place in listing.instructions())
    used = {(file, int(number)) for file, number, _ in _REGISTERS.findall(code)}
    for number, place in enumerate(listing.places("IMM")):
        if ("IMM", number) not in used:
            yield {place: ""}
    for place in listing.places("DCL"):
        if found := _REGISTERS.search(listing.statements[place].text):
            file, first, last = found[1], int(found[2]), int(found[3] or found[2])
            needed = [number for name, number in used if name == file and first <= number <= last]
            if not needed:
                yield {place: ""}
            elif (min(needed), max(needed)) != (first, last):
                narrower = f"{file}[{min(needed)}..{max(needed)}]"
                yield {place: listing.statements[place].text.replace(found[0], narrower)}
    for place in listing.places("PROPERTY"):
        yield {place: ""}


def workgroup_size(listing: Listing) -> Iterator[Change]:
    for place in listing.places("PROPERTY"):
        if found := _BLOCK_SIZE.fullmatch(listing.statements[place].text):
            yield from ({place: f"{found[1]} {size}"} for size in smaller_numbers(int(found[2]), least=1))
