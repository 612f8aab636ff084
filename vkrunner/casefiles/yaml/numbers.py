"""Scalars read as numbers. Wherever one is expected, a constant expression will do."""

import math

from vkrunner.casefiles.yaml.nodes import Node
from vkrunner.data.expressions.compiler import Names, constant
from vkrunner.data.scalars import MAX_REAL, MAX_UINT32, Number

# YAML's own spellings, and the zero whose sign an integer would lose.
_SPECIAL = {".inf": math.inf, "+.inf": math.inf, "-.inf": -math.inf, ".nan": math.nan, "-0": -0.0}


def literal(text: str) -> Number | None:
    """A plain number, without the cost of an expression."""
    if text.lower() in _SPECIAL:
        return _SPECIAL[text.lower()]
    if len(text) > 100 or not text.isascii():
        return None
    try:
        return int(text, 10 if text.lstrip("+-").isdigit() else 0)
    except ValueError:
        pass
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) or text.lstrip("+-").lower() in ("inf", "nan") else None


def number(node: Node, names: Names | None = None) -> Number:
    value = literal(node.text())
    return constant(node.text(), names, node.where) if value is None else value


def integer(node: Node, low: int = 0, high: int = MAX_UINT32) -> int:
    value = number(node)
    if not low <= value <= high or value != int(value):
        raise node.error(f"expected a whole number from {low} to {high}, not {node.text()[:80]}")
    return int(value)


def real(node: Node, low: float = -MAX_REAL, high: float = MAX_REAL) -> float:
    value = number(node)
    if not low <= value <= high:
        raise node.error(f"expected a number from {low:g} to {high:g}, not {node.text()[:80]}")
    return float(value)


def integer_at(fields: dict[str, Node], key: str, default: int, low: int = 0, high: int = MAX_UINT32) -> int:
    return integer(fields[key], low, high) if key in fields else default


def optional_integer(fields: dict[str, Node], key: str, low: int = 0, high: int = MAX_UINT32) -> int | None:
    return integer(fields[key], low, high) if key in fields else None


def flag(fields: dict[str, Node], key: str, default: bool = False) -> bool:
    return fields[key].boolean() if key in fields else default


def triple(node: Node, fill: int, low: int = 0) -> tuple[int, int, int]:
    items = node.items()
    if not 1 <= len(items) <= 3:
        raise node.error(f"expected one to three numbers, not {len(items)}")
    x, y, z = [integer(item, low) for item in items] + [fill] * (3 - len(items))
    return x, y, z


def reals(node: Node, *counts: int) -> list[float]:
    items = node.items()
    if len(items) not in counts:
        raise node.error(f"expected {' or '.join(map(str, counts))} numbers, not {len(items)}")
    return list(map(real, items))
