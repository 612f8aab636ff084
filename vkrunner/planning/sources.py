"""What the compilers of GLSL, HLSL and Slang share: the files that they are given, and their errors.

vkrunner finds a shader's includes itself, so that every compiler finds the same ones, in `includes` as
on disk. The compiler gets them under made-up names, each with a `#line` that gives its real name.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import spvasm
from vkrunner.errors import CaseError, Location
from vkrunner.model.includes import DIRECTIVE, SourceFile, find_sources
from vkrunner.model.pipelines import Shader, Stage
from vkrunner.model.places import MAIN_SOURCE, locate
from vkrunner.planning.compiled import Target
from vkrunner.planning.environments import spirv_version, vulkan_minor
from vkrunner.planning.tools import ToolProgram

Files = tuple[tuple[str, str], ...]  # the made-up name and the text of each included file

_COMPILERS_OWN = re.compile(r"^[ \t]*#[ \t]*(?:version|extension|pragma|line|error).*", re.MULTILINE)
_PRAGMA_ONCE = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+once\b", re.MULTILINE)
_PLACE = r"(?P<file>[^\n]*?):(?P<line>\d+)(?::\d+)?"
# Of glslang; of shaderc and DXC; of slangc, new and old; and those with no place.
_ERRORS = (
    rf"^ERROR: {_PLACE}: (?P<message>.*)",
    rf"^{_PLACE}: (?:fatal )?error: (?P<message>.*)",
    rf"^(?:fatal )?error\[\w+\]: (?P<message>.*)\n *--> {_PLACE}(?:\n.*\n.*\n *\| *\^+ (?P<detail>.*))?",
    r"^(?P<file>.*?)\((?P<line>\d+)\): (?:fatal )?error \d+: (?P<message>.*)",
    r"^(?:ERROR|(?:\w+: )?error(?:\[\w+\])?): (?P<message>.*)",
)


class Job(NamedTuple):
    """All that a compilation depends on, so that it can be cached."""

    language: str
    source: str
    files: Files
    defines: tuple[tuple[str, str], ...]
    stage: str
    vulkan_minor: int
    spirv_minor: int
    with_lines: bool
    entry: str | None = None  # the function to compile, in a language that has a choice


class Compilation(NamedTuple):
    binary: bytes | None  # None if it failed
    log: str


def make_job(stage: Stage, target: Target) -> Job:
    shader = stage.shader
    source, files = _gather(shader)
    return Job(
        shader.language,
        source,
        files,
        tuple(shader.defines.items()),
        stage.kind,
        vulkan_minor(shader),
        spirv_minor=spirv_version(shader)[1],
        with_lines=target.literal,
    )


def _gather(shader: Shader) -> tuple[str, Files]:
    """The shader's source and its included files, with each directive naming a file's made-up name."""
    main = str(shader.source)
    files: Files = ()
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

        return DIRECTIVE.sub(rename, source.text)

    def _include(self, key: str, parents: tuple[str, ...], is_import: bool) -> str:
        number, is_last_copy = self._numbers[key], key in parents and not is_import
        name = f"included{number}{'again' if is_last_copy else ''}.{self._suffix}"
        if name not in self.files:
            self.files[name] = ""
            real_name = re.sub(r'["\\\n]', "_", self._sources[key].path or key)
            text, once = _PRAGMA_ONCE.subn("", self.text_of(key, parents))
            text = f'#line 1 "{real_name}"\n{text}\n'
            guard = f"VKRUNNER_INCLUDED_{number}"  # glslang has no `#pragma once`
            self.files[name] = f"#ifndef {guard}\n#define {guard}\n{text}#endif\n" if once else text
        return name


@lru_cache(64)
def _refuse_bomb(source: str, files: Files, defines: tuple[tuple[str, str], ...]) -> None:
    """The compilers set no limit to macros and includes. Other faults are theirs to word."""
    if "define" not in source and not defines and not files:
        return
    from spvasm.preprocess import preprocess

    includes = {name: _COMPILERS_OWN.sub("", text) for name, text in files}
    try:
        preprocess(_COMPILERS_OWN.sub("", source), dict(defines), includes)
    except spvasm.Error as error:
        if error.message.startswith(("macros expand", "the source comes to more", "includes nest")):
            raise


@contextmanager
def folder_with(files: Files) -> Iterator[Path]:
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        for name, text in files:
            Path(folder, name).write_text(text, "utf-8")
        yield Path(folder)


def run_compiler(
    program: ToolProgram, arguments: list[str], folder: Path, output_option: str, standard_input: bytes = b""
) -> Compilation:
    """`folder` has the included files, and gets the module."""
    output = folder / "module.spv"
    succeeded, log, errors = program.run(
        [*arguments, f"-I{folder}", output_option, str(output)], standard_input
    )
    binary = output.read_bytes() if succeeded and output.exists() else None
    return Compilation(binary, log.decode(errors="replace") + errors)


def compile_files(program: ToolProgram, job: Job, arguments: list[str], output_option: str) -> Compilation:
    """Run a compiler that takes its source from a file, and `-D` and `-I` as C compilers do."""
    name = f"main.{job.language}"
    text = f'#line 1 "{MAIN_SOURCE}"\n{job.source}\n'
    defines = [f"-D{name}={value}" for name, value in job.defines]
    with folder_with((*job.files, (name, text))) as folder:
        return run_compiler(program, [str(folder / name), *arguments, *defines], folder, output_option)


def first_error(shader: Shader, log: str, compiler: str) -> CaseError:
    """The first error in a compiler's log, at its place in the case or in an included file."""
    for pattern in _ERRORS:
        if found := re.search(pattern, log, re.MULTILINE):
            parts = found.groupdict()
            message = " ".join((parts.get("detail") or parts["message"]).split())
            line = int(parts["line"]) if "line" in parts else None
            # `#line N` without a name makes glslang call the file by its number.
            if parts.get("file", MAIN_SOURCE) == MAIN_SOURCE or parts["file"].isdigit():
                return CaseError(message, locate(shader, line))
            return CaseError(message, Location(parts["file"], line or 0))
    return CaseError(f"{compiler} failed: {log.strip()[:500]}", locate(shader, None))
