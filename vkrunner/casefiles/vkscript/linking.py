"""Several GLSL sections of one stage. libshaderc cannot link, so they become one text that means the same."""

import re
from dataclasses import replace

from vkrunner.errors import CaseError, Location
from vkrunner.model.pipelines import Shader

_VERSION = re.compile(r"^[ \t]*#[ \t]*version[ \t]+([0-9]{1,9}).*", re.MULTILINE)
_MACRO = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)", re.MULTILINE)
# A comment, a brace, or a statement that starts a line and is no function's definition.
_PIECE = re.compile(
    r"//.*|/\*(?s:.*?)(?:\*/|\Z)|[{}]|^[ \t]*+(?P<statement>(?=\w)(?![^{};]{0,999}\)\s*\{)"
    r"[^{};#]{1,999}+(?:\{[^{}]{0,99999}+\}[^{};#]{0,999}+)?;)",
    re.MULTILINE,
)


def link(sections: list[Shader]) -> Shader:
    """The newest #version holds, a macro ends with its section, and a repeated global is declared once."""
    first = sections[0]
    if len(sections) == 1:
        return first
    if any(section.language != "glsl" for section in sections):
        raise CaseError("SPIR-V cannot be linked with another shader of its stage", sections[1].where)
    versions = (found for section in sections for found in _VERSION.finditer(str(section.source)))
    newest = max(versions, key=lambda found: int(found[1]), default=None)
    lines: list[tuple[str, Location]] = [(newest[0], first.where)] if newest else []
    declared: set[str] = set()
    for section in sections:
        text, where = _without_repeats(_VERSION.sub("", str(section.source)), declared), section.where
        lines += ((line, Location(where.file, row)) for row, line in enumerate(text.split("\n"), where.line))
        lines += ((f"#undef {macro}", where) for macro in _MACRO.findall(text))
    texts, origins = zip(*lines, strict=True)
    return replace(first, source="\n".join(texts) + "\n", origins=origins)


def _without_repeats(text: str, declared: set[str]) -> str:
    """Blanks the globals that are in `declared`, and adds the others to it."""
    own, depth = set(), 0

    def once(found: re.Match[str]) -> str:
        nonlocal depth
        depth += (found[0] == "{") - (found[0] == "}")
        if depth or not found["statement"]:
            return found[0]
        own.add(words := " ".join(re.findall(r"\w+|\S", found[0])))
        is_repeat = words in declared and not words.startswith("precision ")
        return "\n" * found[0].count("\n") if is_repeat else found[0]

    text = _PIECE.sub(once, text)
    declared |= own
    return text
