"""Lays out YAML text. PyYAML's emitter is too slow for long lists, and quotes shaders that have tabs."""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

import yaml

from vkrunner.casefiles.common.literals import rows

# A string, a number, a bool, a list or a dict, or one of the classes below. A key with None is left out.
Item = object
Fields = dict[str, Item]

WIDTH = 110

# Text that needs no quotes, even inside {...}.
_PLAIN = re.compile(r"(?:[\w.(]|-[\w.(])[-+*/%&|^~<>=!().\w ]*(?<! )", re.ASCII)
# Text that a block keeps as it is. YAML takes some control characters for line breaks, and refuses others.
_PRINTABLE = re.compile("[\t\n -~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\U00010000-\U0010ffff]*")
_FEW_WORDS = 16  # fit on a line with their key


class Words(list[str]):
    """Literals, which need no quotes and may take many lines."""


class Lines(dict[str, Item]):
    """A mapping with each key on a line of its own, however short it is."""


class Commented(NamedTuple):
    """The value of a key in `Lines`, or a step, with a comment on the lines before it."""

    comment: str
    item: Item


def dump(document: Fields, indent: str = "") -> str:
    return "".join(f"{line}\n" for key, item in _given(document) for line in _entry(key, item, indent))


def dump_items(items: list[Item], indent: str) -> str:
    """The items of a list, each after a dash."""
    return "".join(f"{line}\n" for item in items for line in _list_item(item, indent))


def _given(fields: Fields) -> Iterator[tuple[str, Item]]:
    return ((key, item) for key, item in fields.items() if item is not None)


def _flow(item: Item) -> str:
    if isinstance(item, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(value)}" for key, value in _given(item)) + "}"
    if isinstance(item, list):
        return "[" + ", ".join(item if isinstance(item, Words) else map(_flow, item)) + "]"
    text = str(item).lower() if isinstance(item, bool) else str(item)
    if _PLAIN.fullmatch(text):
        return text
    return yaml.dump(text, default_style='"', width=sys.maxsize, allow_unicode=True).rstrip("\n")


def _is_tall(item: Item) -> bool:
    """Whether it takes several lines, whatever room there is."""
    if isinstance(item, Words):
        return len(item) > _FEW_WORDS
    if isinstance(item, Lines | Commented):
        return True
    if isinstance(item, dict | list):
        return any(map(_is_tall, item.values() if isinstance(item, dict) else item))
    return isinstance(item, str) and "\n" in item


def _fits_after(head: str, item: Item) -> bool:
    return not _is_tall(item) and len(head + _flow(item)) < WIDTH


def _comment(text: str, indent: str) -> Iterator[str]:
    return (f"{indent}# {line}".rstrip() for line in text.splitlines())


def _entry(key: str, item: Item, indent: str) -> Iterator[str]:
    if isinstance(item, Commented):
        yield from _comment(item.comment, indent)
        item = item.item
    yield from _spread(f"{indent}{_flow(key)}:", item, indent + "  ")


def _list_item(item: Item, indent: str) -> Iterator[str]:
    if isinstance(item, Commented):
        yield from _comment(item.comment, indent)
        item = item.item
    if isinstance(item, dict) and (_is_tall(item) or len(indent + _flow(item)) + 2 > WIDTH):
        first, *rest = dump(item, indent + "  ").removesuffix("\n").split("\n")
        yield from (f"{indent}- {first.lstrip()}", *rest)
    else:
        yield from _spread(f"{indent}-", item, indent + "  ")


def _spread(head: str, item: Item, inner: str) -> Iterator[str]:
    """A value after its key or dash: on that line where it fits, and else on lines indented by `inner`."""
    if isinstance(item, str) and "\n" in item and item.strip() and _PRINTABLE.fullmatch(item):
        yield from _block_text(head, item, inner)
    elif not item or not isinstance(item, dict | list) or _fits_after(head, item):
        yield f"{head} {_flow(item)}"
    elif isinstance(item, Words):
        yield f"{head} ["
        yield from (f"{inner}{row}," for row in rows(item, ", ", WIDTH - len(inner)))
        yield f"{inner}]"
    elif isinstance(item, dict):
        yield head
        yield from (line for key, value in _given(item) for line in _entry(key, value, inner))
    else:
        yield head
        yield from (line for each in item for line in _list_item(each, inner))


def _block_text(head: str, text: str, inner: str) -> Iterator[str]:
    states_indent = "2" if text[0].isspace() else ""
    # YAML gives a block one last newline, unless it is told to drop that or to keep them all.
    last_newlines = len(text) - len(text.rstrip("\n"))
    ending = {0: "-", 1: ""}.get(last_newlines, "+")
    yield f"{head} |{states_indent}{ending}"
    yield from (f"{inner}{line}" if line else "" for line in text.removesuffix("\n").split("\n"))
