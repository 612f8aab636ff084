"""Lays out YAML text. PyYAML's emitter is too slow for long lists, and quotes shaders that have tabs."""

import json
import re
from collections.abc import Iterator, Mapping

from vkrunner.casefiles.convert.numbers import rows

# A scalar, a list or a mapping. None, False and what is empty stand for a key that is left out.
Item = object
Fields = dict[str, Item]

_PLAIN = re.compile(r"-?[\w.][\w.+-]*(?: [\w*+-]+)*", re.ASCII)
_WIDTH = 110


class Numbers(list[str]):
    """Literals, which need no quotes and may take many lines."""


def given(fields: Mapping[str, Item]) -> Iterator[tuple[str, Item]]:
    return (
        (key, item)
        for key, item in fields.items()
        if item is not None and item is not False and item not in ([], {})
    )


def _flow(item: Item) -> str:
    if isinstance(item, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(value)}" for key, value in given(item)) + "}"
    if isinstance(item, list):
        return "[" + ", ".join(item if isinstance(item, Numbers) else map(_flow, item)) + "]"
    text = "true" if item is True else str(item)
    return text if _PLAIN.fullmatch(text) else json.dumps(text)


def _block(key: str, item: Item, indent: str, dash: str = "") -> Iterator[str]:
    """A key and its value: on one line where that fits, and else spread out."""
    head, inner = f"{indent}{dash}{_flow(key)}:", indent + " " * (len(dash) + 2)
    if isinstance(item, str) and "\n" in item:
        yield f"{head} |2"
        yield from (f"{inner}{line}".rstrip() for line in item.removesuffix("\n").split("\n"))
    elif key == "steps" and isinstance(item, list):
        yield head
        for kind, fields in item:
            yield from _block(kind, fields, inner, "- ")
    elif isinstance(item, Numbers) and len(item) > 8:
        yield from (f"{head} [", *(f"{inner}{row}," for row in rows(item, ", ")), f"{inner}]")
    elif isinstance(item, dict) and (not indent or _is_tall(item) or len(head + _flow(item)) >= _WIDTH):
        yield head
        for inner_key, value in given(item):
            yield from _block(inner_key, value, inner)
    else:
        yield f"{head} {_flow(item)}"


def _is_tall(fields: Fields) -> bool:
    return "steps" in fields or any(isinstance(item, str) and "\n" in item for item in fields.values())


def dump(document: Fields) -> str:
    return "".join(f"{line}\n" for key, item in given(document) for line in _block(key, item, ""))
