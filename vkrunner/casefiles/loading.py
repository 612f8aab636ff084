"""Finds a file's cases and its format. A format's loader is imported only once a file needs it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from vkrunner.casefiles.files import MAX_TEXT, read_text
from vkrunner.errors import CaseError, Location

if TYPE_CHECKING:
    from vkrunner.model.case import Case
    from vkrunner.model.matrices import ListShapes

YAML_SUFFIXES = (".yaml", ".yml")
SUFFIXES = (*YAML_SUFFIXES, ".amber", ".vkscript", ".shader_test", ".vk_shader_test")

Tokens = Sequence[tuple[str, str]]

_TOKEN_DEPTH = 16
_FRAGMENTS = tuple(f".inc{suffix}" for suffix in YAML_SUFFIXES)
_MAY_HAVE_PARAMS = re.compile(r"""(?:params|include)["']?\s*:""")
_FIRST_STATEMENT = re.compile(r"^[^\S\n]*([^\s#])", re.MULTILINE)


def variants(path: Path, list_shapes: ListShapes = tuple) -> list[str]:
    """What each case of a file appends to its name. A broken file has one case, and a fragment has none."""
    if path.name.lower().endswith(_FRAGMENTS):
        return []
    try:
        if path.suffix.lower() in YAML_SUFFIXES and _MAY_HAVE_PARAMS.search(text := read_text(path)):
            from vkrunner.casefiles.yaml.document import read_document
            from vkrunner.casefiles.yaml.families import family_of

            return list(family_of(read_document(text, path)).variants(list_shapes))
    except (CaseError, RecursionError):
        pass  # `load` reports it
    return [""]


def load(
    path: Path, variant: str = "", target_env: str | None = None, tokens: Tokens = (), is_draft: bool = False
) -> Case:
    """One case of a file. Raises CaseError or NotSupported.

    `target_env` is for shaders that name none. `tokens` are replaced in a script, and not in YAML.
    A YAML case that `is_draft` needs no expectations yet.
    """
    if path.suffix.lower() not in SUFFIXES:
        raise CaseError(f"a case file's name ends in one of {', '.join(SUFFIXES)}", Location(str(path)))
    text = read_text(path)
    if path.suffix.lower() in YAML_SUFFIXES:
        from vkrunner.casefiles.yaml.loader import load_draft, load_yaml

        if is_draft:
            return load_draft(text, path, variant, target_env).case
        return load_yaml(text, path, variant, target_env)
    if tokens:
        text = _replace_tokens(text, tokens, path)
    if _is_vkscript(text, path):
        from vkrunner.casefiles.vkscript.loader import load_vkscript

        return load_vkscript(text, path, target_env)
    from vkrunner.casefiles.amber.loader import load_amber

    return load_amber(text, path, target_env)


def _replace_tokens(text: str, tokens: Tokens, path: Path) -> str:
    """As in VkRunner, the first token that matches wins, and what replaces it may hold further tokens."""
    pattern = re.compile("|".join(re.escape(token) for token, _ in tokens))
    replacements = dict(reversed(tokens))
    for _ in range(_TOKEN_DEPTH):
        text, count = pattern.subn(lambda found: replacements[found[0]], text)
        if not count:
            return text
        if len(text) > MAX_TEXT:
            break
    raise CaseError("the replacements of -D never end: one holds its own token", Location(str(path)))


def _is_vkscript(text: str, path: Path) -> bool:
    """Amber goes by content, and many `.amber` files are VkScript."""
    if path.suffix.lower() not in (".amber", ".vkscript"):
        return True
    first = _FIRST_STATEMENT.search(text)
    return first is not None and first[1] == "[" and not text.startswith("#!amber")
