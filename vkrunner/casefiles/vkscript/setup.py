"""The sections that come before [test]: requirements, shaders, vertices and indices."""

import re
from dataclasses import replace
from typing import get_args

from spvasm.errors import quoted, suggestion
from vkrunner.casefiles.common.data import format_type, parse_elements
from vkrunner.casefiles.common.drawing import read_extent
from vkrunner.casefiles.common.line import Line
from vkrunner.casefiles.common.numbers import BadNumber, parse_array
from vkrunner.casefiles.common.requirements import read_requirement
from vkrunner.casefiles.common.shaders import decode_hex, passthrough
from vkrunner.casefiles.vkscript.script import DEPTH_STENCIL, FRAMEBUFFER, INDICES, Script
from vkrunner.casefiles.vkscript.sections import Section
from vkrunner.data.formats import Format, find_format, plain_format
from vkrunner.data.scalars import SCALARS
from vkrunner.data.values import raw
from vkrunner.errors import CaseError, Location, NotSupported
from vkrunner.model import matrices
from vkrunner.model.pipelines import Shader, StageKind, VertexInput
from vkrunner.model.resources import Resource

STAGES: dict[str, StageKind] = {kind.replace("_", " "): kind for kind in get_args(StageKind)}

_HEX_SIZES = {" spirv hex": 1, " binary": 4}
_SHADER_SECTIONS = {
    f"{name} shader{form}": (kind, form)
    for name, kind in STAGES.items()
    for form in ("", " spirv", *_HEX_SIZES, " passthrough")
    if form != " passthrough" or kind == "vertex"
}
_GL_TYPES = {
    **{"byte": "i8", "short": "i16", "int": "i32", "ubyte": "u8", "ushort": "u16", "uint": "u32"},
    **{"half": "f16", "float": "f32", "double": "f64"},
}
_COLUMN = re.compile(r"([0-9]{1,3})/(\w+)(?:/(?:(float|double|u?int)|[diu]?vec([234])))?")
_NEWEST_VULKAN = (1, 4)


def read_requirements(script: Script, section: Section) -> None:
    for line in section.lines():
        if line.peek() in (FRAMEBUFFER, DEPTH_STENCIL):
            _read_attachment(script, line)
        elif line.accept("fbsize"):
            script.size = read_extent(line, "the width"), read_extent(line, "the height")
        elif line.accept("fence_timeout"):  # the run's own timeout applies
            line.integer("the timeout")
        elif line.accept("vulkan"):
            _read_version(script, line)
        elif line.accept("subgroup_size"):
            script.subgroup_size = line.power_of_two("subgroup size", 128)
            script.requires.append("subgroupSizeControl")
            if script.target_env.endswith("1.0"):
                script.target_env = "vulkan1.1"
        elif line.accept("cooperative_matrix"):
            words = [matrices.REQUIREMENT, *line.rest()]
            script.requires.append(matrices.checked_requirement(" ".join(words), line.where))
        else:
            script.requires.append(read_requirement(line))
        line.finish()


def _read_attachment(script: Script, line: Line) -> None:
    name = line.word("an attachment")
    format = script.formats[name] = find_format(line.word("a format"), line.where)
    if format.is_depth_stencil != (name == DEPTH_STENCIL):
        line.fail(f"{format.name} is not a {name} format")


def _read_version(script: Script, line: Line) -> None:
    match = re.fullmatch(r"([1-9])(?:\.([0-9]{1,3}))?(?:\.[0-9]+)?", line.word("a version"))
    if match is None:
        line.fail("expected a version such as 1.2")
    major, minor = int(match[1]), int(match[2] or 0)
    if (major, minor) > _NEWEST_VULKAN:
        raise NotSupported(f"vkrunner does not know Vulkan {major}.{minor}", line.where)
    script.requires.append(f"VK_VERSION_{major}_{minor}")
    script.target_env = f"vulkan{major}.{minor}"


def read_shader(script: Script, section: Section) -> None:
    if section.name not in _SHADER_SECTIONS:
        hint = suggestion(
            section.name, [*_SHADER_SECTIONS, "require", "test", "vertex data", "indices", "comment"]
        )
        raise CaseError(f"unknown section {quoted(section.name)}{hint}", section.header)
    kind, form = _SHADER_SECTIONS[section.name]
    if form == " passthrough":
        section.refuse_content("a passthrough shader has no text; a section's header must start its line")
        shader = passthrough(kind, section.header)
    elif form in _HEX_SIZES:
        shader = Shader(
            kind, "spirv", decode_hex(section.text, _HEX_SIZES[form], section.where), section.where
        )
    else:
        text = _join_continued(section.text) if form else section.text
        shader = Shader(kind, "spirv" if form else "glsl", text, section.where, script.target_env)
    script.shader_sections.setdefault(kind, []).append(replace(shader, stage=kind))


def _join_continued(text: str) -> str:
    """Joins lines that end in a backslash. Blank lines follow, so that later lines keep their numbers."""
    if "\\\n" not in text:
        return text
    return re.sub(
        r"^(?:.*\\\n)+.*", lambda m: m[0].replace("\\\n", "") + "\n" * m[0].count("\n"), text, flags=re.M
    )


def read_indices(script: Script, section: Section) -> None:
    lines = list(section.lines())
    try:
        words = [word for line in lines for word in line.words]
        data = parse_array(words, SCALARS["u16"], section.where, section.notation).tobytes()
    except BadNumber as error:
        raise _on_its_line(error, lines) from None
    if INDICES in script.resources:
        raise CaseError("there is already an [indices] section", section.header)
    if data:
        script.resources[INDICES] = Resource(INDICES, len(data), section.header, raw(data))


def _on_its_line(error: BadNumber, lines: list[Line]) -> CaseError:
    return CaseError(error.message, next(line.where for line in lines if error.word in line.words))


def read_vertices(script: Script, section: Section) -> None:
    if script.vertex_inputs:
        raise CaseError("there is already a [vertex data] section", section.header)
    lines = list(section.lines())
    if not lines:
        return
    header = lines.pop(0)
    columns = [_read_column(word, header.where) for word in header.words]
    if len(dict(columns)) < len(columns):
        header.fail("two columns have the same location")
    if not lines:
        return
    kinds = [format_type(format).tight() for _, format in columns]
    width = sum(kind.width for kind in kinds)
    for line in lines:
        if len(line.words) != width:
            line.fail(f"the columns take {width} values, and this row has {len(line.words)}")
    start = 0
    for (location, format), kind in zip(columns, kinds, strict=True):
        words = [word for line in lines for word in line.words[start : start + kind.width]]
        start += kind.width
        try:
            elements = parse_elements(words, kind, header.where, section.notation)
        except BadNumber as error:
            raise _on_its_line(error, lines) from None
        name = f"vertex data {location}"
        size = elements.count * kind.stride
        script.resources[name] = Resource(
            name, size, header.where, elements.content(size), element=kind.element
        )
        script.vertex_inputs += (VertexInput(location, name, format, 0, kind.stride),)


def _read_column(word: str, where: Location) -> tuple[int, Format]:
    match = _COLUMN.fullmatch(word)
    if match is None or ((match[3] or match[4]) and match[2] not in _GL_TYPES):
        raise CaseError(f"{quoted(word)} is not a column such as 0/R32G32_SFLOAT or 0/float/vec2", where)
    if match[3] or match[4]:
        return int(match[1]), plain_format(SCALARS[_GL_TYPES[match[2]]], int(match[4] or 1))
    return int(match[1]), find_format(match[2], where)
