"""An expression's text as Python's syntax tree, whatever its names and however its numbers are spelled."""

import ast
import keyword
import re
from functools import lru_cache

from vkrunner.errors import CaseError

MAX_LENGTH = 100_000
MAX_DEPTH = 100

_TOKEN = (
    r"(?P<loop>for\s+\w+\s+in\b)|(?P<name>[^\W\d]\w*)|(?P<hexfloat>0[xX][\da-fA-F.]+[pP][-+]?\d+)"
    r"|(?P<based>0[xXbBoO][\da-fA-F_]+)|(?P<decimal>(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][-+]?\d+)?)"
    r"|(?P<foreign>[^-+*/%&|^~<>=!()\[\],. ])"
)
_OPERATOR_WORDS = ("if", "else", "and", "or", "not")
_ESCAPE = "\u01c3"  # a letter that nobody types, so that a buffer may be called `in`


def _respell(match: re.Match[str]) -> str:
    """A token as Python wants it."""
    text = match[0]
    if match.lastgroup == "foreign":
        raise CaseError(f"an expression cannot contain {text!r}")
    if match.lastgroup == "name":
        return _ESCAPE + text if keyword.iskeyword(text) and text not in _OPERATOR_WORDS else text
    if match.lastgroup == "hexfloat":
        text = repr(float.fromhex(text))
    elif match.lastgroup == "decimal" and text.isdigit():
        text = text.lstrip("0") or "0"
    return text + " "


@lru_cache(256)
def parse(text: str) -> ast.expr:
    if len(text) > MAX_LENGTH:
        raise CaseError(f"an expression may have at most {MAX_LENGTH} characters")
    try:
        return ast.parse(re.sub(_TOKEN, _respell, " ".join(text.split())), mode="eval").body
    except (SyntaxError, ValueError, OverflowError):
        raise CaseError(f"'{text[:80]}' is not a number or an expression") from None
    except (RecursionError, MemoryError):
        raise CaseError(f"an expression may nest at most {MAX_DEPTH} deep") from None


def unparse(node: ast.expr) -> str:
    return ast.unparse(node).replace(_ESCAPE, "")


def name_of(node: ast.expr) -> str | None:
    """`src` or `scene.lights.color`; None for any other node."""
    members: list[str] = []
    while isinstance(node, ast.Attribute):
        members.append(node.attr)
        node = node.value
    if not isinstance(node, ast.Name):
        return None
    return ".".join([node.id, *reversed(members)]).replace(_ESCAPE, "")
