"""Gathers the files that a shader in GLSL, HLSL or Slang includes.

vkrunner finds them itself, so that every compiler finds the same ones, in `includes` as on disk. The
compiler gets them under made-up names, each with a `#line` that gives its real name.
"""

import re
from functools import lru_cache

import spvasm
from vkrunner.errors import CaseError
from vkrunner.model.includes import DIRECTIVE, SourceFile, find_sources
from vkrunner.model.pipelines import Shader
from vkrunner.model.places import locate

NamedTexts = tuple[tuple[str, str], ...]

_COMPILERS_OWN = r"(?m)^[ \t]*#[ \t]*(?:version|extension|pragma|line|error).*"
_PRAGMA_ONCE = r"(?m)^[ \t]*#[ \t]*pragma[ \t]+once\b"


def gather(shader: Shader) -> tuple[str, NamedTexts]:
    """The shader's source and its included files, with each directive naming a file's made-up name."""
    main = str(shader.source)
    files: NamedTexts = ()
    try:
        if "include" in main or "import" in main:
            renamer = _Renamer(find_sources(shader), shader.language)
            main, files = renamer.text_of("", ()), tuple(renamer.files.items())
        _refuse_bomb(main, files, tuple(shader.defines.items()))
    except RecursionError:
        raise CaseError("the includes nest too deeply", locate(shader, None)) from None
    except spvasm.Error as error:
        raise CaseError(error.message, locate(shader, None if error.file else error.line)) from None
    return main, files


class _Renamer:
    """Gives the files their made-up names, and breaks every loop: glslang would follow one for ever.

    A file that includes itself, directly or not, gets a last copy whose own includes are errors.
    If the file has an include guard, the compiler never reaches those.
    """

    def __init__(self, sources: dict[str, SourceFile], suffix: str) -> None:
        self._sources, self._suffix = sources, suffix
        self._numbers = {key: number for number, key in enumerate(sources)}
        self.files: dict[str, str] = {}

    def text_of(self, key: str, parents: tuple[str, ...]) -> str:
        source = self._sources[key]

        def rename(found: re.Match[str]) -> str:
            target = source.targets.get(found["file"] or found["module"])
            if target is None:
                # An import may name a module that comes with the compiler.
                return f'#error cannot include "{found["file"]}": no such file' if found["file"] else found[0]
            if key in parents and found["file"]:
                return f'#error "{found["file"]}" is included in a loop'
            name = self._include(target, (*parents, key), is_import=not found["file"])
            return f'{found["indent"]}{found["keyword"] or "#include"} "{name}"'

        return re.sub(DIRECTIVE, rename, source.text)

    def _include(self, key: str, parents: tuple[str, ...], is_import: bool) -> str:
        number, is_last_copy = self._numbers[key], key in parents and not is_import
        name = f"included{number}{'again' if is_last_copy else ''}.{self._suffix}"
        if name not in self.files:
            self.files[name] = ""
            real_name = re.sub(r'["\\\n]', "_", self._sources[key].path or key)
            text, once = re.subn(_PRAGMA_ONCE, "", self.text_of(key, parents))
            text = f'#line 1 "{real_name}"\n{text}\n'
            guard = f"VKRUNNER_INCLUDED_{number}"  # glslang has no `#pragma once`
            self.files[name] = f"#ifndef {guard}\n#define {guard}\n{text}#endif\n" if once else text
        return name


@lru_cache(64)
def _refuse_bomb(source: str, files: NamedTexts, defines: NamedTexts) -> None:
    """The compilers set no limit to macros and includes. Other faults are theirs to word."""
    if "define" not in source and not defines and not files:
        return
    from spvasm.preprocess import preprocess

    includes = {name: re.sub(_COMPILERS_OWN, "", text) for name, text in files}
    try:
        preprocess(re.sub(_COMPILERS_OWN, "", source), dict(defines), includes)
    except spvasm.Error as error:
        if error.message.startswith(("macros expand", "the source comes to more", "includes nest")):
            raise
