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
from vkrunner.planning.compiled import Target, case_error, locate
from vkrunner.planning.environments import spirv_version, vulkan_minor
from vkrunner.planning.places import MAIN_SOURCE
from vkrunner.planning.tools import Program

Files = tuple[tuple[str, str], ...]  # the made-up name and the text of each included file

_NOT_ABOUT_MACROS = re.compile(
    r"^[ \t]*#[ \t]*(?:version|extension|pragma|include|line|error).*", re.MULTILINE
)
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
    defines, versions = tuple(shader.defines.items()), (vulkan_minor(shader), spirv_version(shader)[1])
    return Job(shader.language, source, files, defines, stage.kind, *versions, with_lines=target.literal)


def _gather(shader: Shader) -> tuple[str, Files]:
    """The shader's source and its included files, with each directive naming a file's made-up name."""
    sources = find_sources(shader)
    names = {key: f"included{number}.{shader.language}" for number, key in enumerate(sources)}
    files = []
    for key, source in sources.items():
        if key:
            real_name = re.sub(r'["\\\n]', "_", source.path or key)
            files.append((names[key], f'#line 1 "{real_name}"\n{_renamed(source, names)}\n'))
    main = _renamed(sources[""], names)
    try:
        _refuse_macro_bomb((*(text for _, text in files), main), tuple(shader.defines.items()))
    except spvasm.Error as error:
        raise CaseError(error.message, locate(shader, None)) if files else case_error(shader, error) from None
    return main, tuple(files)


def _renamed(source: SourceFile, names: dict[str, str]) -> str:
    def rename(found: re.Match[str]) -> str:
        key = source.targets.get(found["file"] or found["module"])
        if key is not None:
            return f'{found["indent"]}{found["keyword"] or "#include"} "{names[key]}"'
        if found["file"]:
            return f'#error cannot include "{found["file"]}": no such file'
        return found[0]  # a module that comes with the compiler

    if "include" not in source.text and not source.targets:
        return source.text
    return DIRECTIVE.sub(rename, source.text)


@lru_cache(64)
def _refuse_macro_bomb(texts: tuple[str, ...], defines: tuple[tuple[str, str], ...]) -> None:
    """The compilers have no limit, and would fill the memory. Other faults are theirs to word."""
    source = "\n".join(texts)
    if "define" not in source and not defines:
        return
    from spvasm.preprocess import preprocess

    try:
        preprocess(_NOT_ABOUT_MACROS.sub("", source), dict(defines))
    except spvasm.Error as error:
        if error.message.startswith("macros expand"):
            raise


@contextmanager
def folder_with(files: Files) -> Iterator[Path]:
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        for name, text in files:
            Path(folder, name).write_text(text, "utf-8")
        yield Path(folder)


def compile_files(program: Program, job: Job, arguments: list[str], output_option: str) -> Compilation:
    """Run a compiler that takes its source from a file, and `-D` and `-I` as C compilers do."""
    main = f"main.{job.language}", f'#line 1 "{MAIN_SOURCE}"\n{job.source}\n'
    defines = [f"-D{name}={value}" for name, value in job.defines]
    with folder_with((*job.files, main)) as folder:
        output = folder / "module.spv"
        succeeded, log, errors = program.run(
            [str(folder / main[0]), *arguments, *defines, f"-I{folder}", output_option, str(output)]
        )
        binary = output.read_bytes() if succeeded and output.exists() else None
    return Compilation(binary, log.decode(errors="replace") + errors)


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
