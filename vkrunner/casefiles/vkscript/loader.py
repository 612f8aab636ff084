"""A VkScript, in Amber's dialect or in VkRunner's, as a Case."""

from pathlib import Path

from vkrunner.casefiles.vkscript import dialects, sections, setup
from vkrunner.casefiles.vkscript.buffers import finish_buffers
from vkrunner.casefiles.vkscript.commands import COMMANDS
from vkrunner.casefiles.vkscript.linking import link
from vkrunner.casefiles.vkscript.script import Script
from vkrunner.errors import CaseError, Location
from vkrunner.model.case import Case


def _read_test(script: Script, section: sections.Section) -> None:
    for line in section.lines():
        line.lookup("command", COMMANDS)(script, line)
        line.finish()


def _refuse_hidden_test(found: list[sections.Section]) -> None:
    """An indented header is no header. After a comment it would be part of that, and nothing would run."""
    if all(section.name != "test" for section in found):
        for comment in (section for section in found if section.name == "comment"):
            for line in comment.lines():
                if line.words == ["[test]"]:
                    line.fail("a section's header must begin its line")


_READERS = {
    "require": setup.read_requirements,
    "vertex data": setup.read_vertices,
    "indices": setup.read_indices,
}


def load_vkscript(text: str, path: Path, target_env: str | None = None) -> Case:
    dialect = dialects.VKRUNNER if path.suffix.lower().endswith("shader_test") else dialects.AMBER
    script = Script(dialect, target_env or "spv1.0")
    every = list(sections.split(text, str(path), dialect.notation))
    _refuse_hidden_test(every)
    found = [section for section in every if section.name != "comment"]
    if not found:
        raise CaseError("the script has no sections", Location(str(path)))
    # Requirements come first and commands last, wherever they stand in the file.
    for section in sorted(found, key=lambda section: section.name != "require"):
        if section.name != "test":
            _READERS.get(section.name, setup.read_shader)(script, section)
    script.shaders = {kind: link(parts) for kind, parts in script.shader_sections.items()}
    for section in found:
        if section.name == "test":
            _read_test(script, section)
    script.flush()
    if not (script.shaders or script.buffers or script.steps):
        raise CaseError("the script has no shader, no buffer and nothing to run", Location(str(path)))
    finish_buffers(script)
    return Case(
        Location(str(path)),
        script.resources | script.rectangles.resources,
        tuple(script.steps),
        tuple(script.shaders.values()),
        requires=tuple(dict.fromkeys(script.requires)),
        lenient=True,
    )
