"""Removes directives, qualifiers and attributes."""

from collections.abc import Iterator

from vkrunner.triage.reduce.clike.source import Edit, Source

# Only those that promise something. Without `coherent`, `volatile` or `precise`, a driver would be
# allowed results that it was not allowed before.
_QUALIFIERS = frozenset({"readonly", "writeonly", "restrict", "highp", "inline", "inout"})


def directives(source: Source) -> Iterator[list[Edit]]:
    tokens = source.tokens
    for place, word in enumerate(tokens.words):
        if (word.startswith("#") and not word.startswith("#version")) or word in _QUALIFIERS:
            yield [Edit(place, place + 1)]
        elif word == tokens[place + 1] == "[":
            yield [Edit(place, tokens.after(place))]
