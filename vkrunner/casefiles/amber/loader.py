"""An AmberScript as a Case."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from vkrunner.casefiles.amber import buffers, pipelines, shaders, state, types
from vkrunner.casefiles.amber.commands import REPEATABLE, Commands, read_copy
from vkrunner.casefiles.amber.script import Script
from vkrunner.casefiles.amber.source import Source
from vkrunner.casefiles.common.line import Line
from vkrunner.casefiles.common.requirements import read_requirement
from vkrunner.errors import CaseError, Location
from vkrunner.model.case import Case
from vkrunner.model.steps import Step

MAX_ROUNDS = 10_000_000


class _Group(NamedTuple):
    """A REPEAT block, or a command on its own."""

    opening: Line
    rounds: int
    lines: list[Line]


def _require(script: Script, line: Line) -> None:
    script.requires.append(read_requirement(line))


def _skip_timeout(script: Script, line: Line) -> None:
    """The run's own timeout applies."""
    line.expect("ENGINE_DATA", "fence_timeout_ms")
    line.integer("the timeout")


def _declare_acceleration_structure(script: Script, line: Line) -> None:
    from vkrunner.casefiles.amber.scenes import declare_structure

    declare_structure(script, line)


_DECLARATIONS: dict[str, Callable[[Script, Line], None]] = {
    "SHADER": shaders.declare_shader,
    "VIRTUAL_FILE": shaders.declare_file,
    "STRUCT": types.declare_struct,
    "BUFFER": buffers.declare_buffer,
    "IMAGE": buffers.declare_image,
    "SAMPLER": state.declare_sampler,
    "PIPELINE": pipelines.declare_pipeline,
    "DERIVE_PIPELINE": pipelines.derive_pipeline,
    "DEVICE_FEATURE": _require,
    "DEVICE_PROPERTY": _require,
    "DEVICE_EXTENSION": _require,
    "INSTANCE_EXTENSION": _require,
    "SET": _skip_timeout,
    "ACCELERATION_STRUCTURE": _declare_acceleration_structure,
}
_KEYWORDS = {*_DECLARATIONS, *REPEATABLE, "REPEAT"}


def load_amber(text: str, path: Path, target_env: str | None = None) -> Case:
    script = Script(Source(text, str(path)), path.parent, target_env or "spv1.0")
    groups = _read_declarations(script)
    if not script.buffers and not script.pipelines:
        raise CaseError("the script declares no buffer and no pipeline", Location(str(path)))
    pipelines.add_default_framebuffer(script)
    _size_copy_targets(script, groups)
    for draft in script.pipelines.values():
        pipelines.check_attachments(script, draft)
    commands = Commands(script)
    steps: list[Step] = []
    for opening, rounds, lines in groups:
        steps += commands.read(lines) if rounds == 1 else commands.repeat(opening, rounds, lines)
    resources = {name: buffer.resource() for name, buffer in script.buffers.items() if buffer.count}
    # Amber compiles only the shaders that a pipeline names.
    attached = {stage.shader: None for draft in script.pipelines.values() for stage in draft.stages.values()}
    return Case(
        Location(str(path)),
        resources | commands.rectangles.resources,
        tuple(steps),
        tuple(attached),
        script.samplers,
        tuple(dict.fromkeys(script.requires)),
        lenient=True,
    )


def _read_declarations(script: Script) -> list[_Group]:
    """Commands are set aside, since a later declaration may change the size of a buffer that they use."""
    groups = []
    for line in script.source:
        keyword = line.choice("command", _KEYWORDS)
        if keyword in _DECLARATIONS:
            _DECLARATIONS[keyword](script, line)
            line.finish()
        elif keyword == "REPEAT":
            groups.append(
                _Group(line, line.integer("the count", 1, MAX_ROUNDS), list(script.source.block(line)))
            )
        else:
            groups.append(_Group(line, 1, [line]))
    return groups


def _size_copy_targets(script: Script, groups: list[_Group]) -> None:
    for group in groups:
        for line in group.lines:
            line.index = 0
            if line.accept("COPY"):
                source, target = read_copy(script, line)
                target.count = source.count
                if source.extent:
                    target.extent, target.dimensions = source.extent, source.dimensions
