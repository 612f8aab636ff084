"""Removes instructions, whole constructs, and the control flow around a construct's body."""

from collections.abc import Iterable, Iterator

from vkrunner.triage.reduce.tgsi.listing import OPENERS, Change, Listing

_NOT_ALONE = frozenset({"ELSE", "END", *OPENERS.values()})


def _removal(places: Iterable[int]) -> Change:
    return dict.fromkeys(places, "")


def instructions(listing: Listing) -> Iterator[Change]:
    constructs = listing.constructs()
    for place in reversed(listing.instructions()):
        if constructs.get(place):
            yield _removal(range(place, constructs[place][-1] + 1))
        elif listing.statements[place].keyword not in _NOT_ALONE:
            yield _removal([place])


def control_flow(listing: Listing) -> Iterator[Change]:
    for start, (*middle, end) in listing.constructs().items():
        keyword = listing.statements[start].keyword
        if middle:
            yield _removal([start, *range(middle[0], end + 1)])
            yield _removal([*range(start, middle[0] + 1), end])
        elif keyword != "BGNSUB":
            own = ("BRK", "CONT", "CASE", "DEFAULT") if keyword in ("BGNLOOP", "SWITCH") else ()
            yield _removal([start, end, *(place for place in listing.places(*own) if start < place < end)])
