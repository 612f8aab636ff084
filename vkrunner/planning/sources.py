"""What the compilers of GLSL, HLSL and Slang share: their job, how they are run, and their errors."""

import re
from pathlib import Path
from typing import NamedTuple

from vkrunner.errors import CaseError, Location
from vkrunner.model.pipelines import Shader, Stage
from vkrunner.model.places import MAIN_SOURCE, locate
from vkrunner.planning.compiled import Target
from vkrunner.planning.environments import spirv_version, vulkan_minor
from vkrunner.planning.tools import ToolProgram
from vkrunner.scratch import folder_with

Files = tuple[tuple[str, str], ...]  # the made-up name and the text of each included file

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
    source = str(shader.source)
    files: Files = ()
    if shader.defines or any(word in source for word in ("include", "import", "define")):
        from vkrunner.planning.including import gather

        source, files = gather(shader)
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
