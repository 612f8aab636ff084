"""Finds the files that a shader includes, without compiling it.

Conditions such as `#if` are not evaluated, so this finds every file that the shader might read.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from vkrunner.errors import CaseError
from vkrunner.files import note_input
from vkrunner.model.pipelines import Shader

MAX_FILES = 1000
MAX_CHARACTERS = 16 << 20  # of all the files together

# `#include "name"`, `#include <name>`, and Slang's `import name;` and `__include name;`.
DIRECTIVE = r"""(?mx)^(?P<indent>[ \t]*)(?:
    (?:\#|%:)[ \t]*include[ \t]*["<](?P<file>[^">\n]+)[">]
    | (?P<keyword>(?:__exported[ \t]+)?import|__include)[ \t]+(?P<module>"[^"\n]+"|[\w.]+)
)"""
_INCLUDE_BY_MACRO = r"(?m)^[ \t]*(?:#|%:)[ \t]*include[ \t]+(\w.*)"
_MACRO_BODY = r"(?m)^[ \t]*(?:#|%:)[ \t]*define[ \t]+\w+(.*)"
# In quotes or brackets, or bare with a suffix, for a macro that adds the quotes.
_FILE_NAME = r'["<]([^"<>\n]+)[">]|(?<![\w./-])([\w./-]+\.[A-Za-z]\w*)'
_STRING_OR_COMMENT = r'("[^"\n]*")|//.*|/\*(?s:.*?)(?:\*/|\Z)'


class SourceFile(NamedTuple):
    text: str
    path: str | None  # where it lies on disk. None for the shader's own source and for its `includes`
    targets: dict[str, str]  # each name that it includes, as written → the key of that file, if it exists


def find_sources(shader: Shader, directories: Sequence[str] = ()) -> dict[str, SourceFile]:
    """The shader's source under the key "", and each file that it includes, directly or not.

    A file's key is one under which `Shader.includes` would supply it. `directories` are searched after
    the shader's own folder, and are relative to that folder.
    """
    assert isinstance(shader.source, str)
    folders = [os.path.join(os.path.dirname(shader.where.file), each) for each in ("", *directories)]
    sources = {"": SourceFile(shader.source, None, {})}
    unread, characters = [""], 0

    def include(parent: str, written: str, names: tuple[str, ...]) -> None:
        nonlocal characters
        places = (place for name in names for place in _places(name, parent, sources[parent], folders))
        key, path = next((place for place in places if _exists(shader, *place)), (None, None))
        if key is None:
            return
        sources[parent].targets[written] = key
        if key not in sources:
            sources[key] = SourceFile(_read(shader, path) if path else shader.includes[key], path, {})
            unread.append(key)
            characters += len(sources[key].text)
        if len(sources) > MAX_FILES or characters > MAX_CHARACTERS:
            limits = f"{MAX_FILES} files or {MAX_CHARACTERS >> 20} MiB"
            raise CaseError(f"shader '{shader.name}' includes more than {limits}", shader.where)

    by_macro: dict[str, list[str]] = {}  # a file's key → what follows each `#include` that has no file name
    while unread:
        parent = unread.pop()
        text = sources[parent].text
        if "include" in text or "import" in text:
            text = _directives(text)
            for written, names in _included_names(shader, text):
                include(parent, written, names)
            if uses := re.findall(_INCLUDE_BY_MACRO, text):
                by_macro[parent] = uses
        if not unread:  # so every macro has been seen
            for user, uses in by_macro.items():
                for name in _names_in_macros(shader, sources, uses):
                    include(user, name, (name,))
    return sources


def _directives(text: str) -> str:
    """The text as a preprocessor reads its directives: with lines joined, and without comments."""
    joined = text.replace("??=", "#").replace("\\\n", "")
    return re.sub(_STRING_OR_COMMENT, lambda found: found[1] or " ", joined)


def _names_in_macros(shader: Shader, sources: Mapping[str, SourceFile], uses: list[str]) -> list[str]:
    """Whatever an `#include MACRO` might name. The macro may come from any of the files."""
    texts = (_directives(source.text) for source in sources.values())
    bodies = [body for text in texts for body in re.findall(_MACRO_BODY, text)]
    found = re.findall(_FILE_NAME, "\n".join([*shader.defines.values(), *bodies, *uses]))
    return [quoted or bare for quoted, bare in found]


def _included_names(shader: Shader, text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each name as it is written, with the file names that it may stand for."""
    for found in re.finditer(DIRECTIVE, text):
        if found["file"]:
            yield found["file"], (found["file"],)
        elif shader.language == "slang":
            module = found["module"]
            stem = module.strip('"').removesuffix(".slang") if '"' in module else module.replace(".", "/")
            yield module, (f"{stem}.slang", f"{stem.replace('_', '-')}.slang")


def _places(name: str, key: str, parent: SourceFile, folders: list[str]) -> Iterator[tuple[str, str | None]]:
    """Where to look, in order: a key of `includes`, or a key and a path on disk."""
    beside, at_root = os.path.normpath(os.path.join(os.path.dirname(key), name)), os.path.normpath(name)
    yield beside, None
    yield at_root, None
    if parent.path:
        yield beside, os.path.normpath(os.path.join(os.path.dirname(parent.path), name))
    for folder in folders:
        yield at_root, os.path.normpath(os.path.join(folder, name))


def _exists(shader: Shader, key: str, path: str | None) -> bool:
    if path is None:
        return key in shader.includes
    note_input(path)
    return os.path.isfile(path)


def _read(shader: Shader, path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise CaseError(f"cannot include {path}: {error.strerror}", shader.where) from None
