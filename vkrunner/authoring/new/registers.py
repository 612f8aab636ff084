"""A sketch from the registers that a TGSI program declares."""

import math
import os
import re

from spvasm import tgsi
from vkrunner.authoring.new.draws import draw_fields
from vkrunner.authoring.new.sketch import Sketch, Use
from vkrunner.casefiles.yaml.writer.text import Fields, Item, Lines
from vkrunner.data.formats import find_format, plain_format
from vkrunner.data.layout import Numeric, lay_out
from vkrunner.data.scalars import SCALARS
from vkrunner.errors import NotSupported
from vkrunner.model.pipelines import Stage
from vkrunner.planning.modules import reflect

_BLOCK = (16,)
_MEMORY = 4096  # bytes of local and of private memory
_VECTOR = 4  # words that one register holds
# Memory has no type in TGSI. A program with one of these opcodes probably keeps that type in it.
_OPCODES = {
    "f64": re.compile(r"\bD(?:ADD|MUL|MAD|FMA|DIV|RCP|RSQ|SQRT)\b"),
    "f32": re.compile(r"\b(?:ADD|MUL|MAD|FMA|DIV|DP[234]|RCP|RSQ|SQRT|EX2|LG2|POW|SIN|COS|FLR|LRP)\b"),
}


def sketch_program(sketch: Sketch, stage: Stage) -> None:
    shader = stage.shader
    assert isinstance(shader.source, str)
    program = tgsi.parse(shader.source, directories=[os.path.dirname(shader.where.file)])
    if program.stage == "COMP":
        _dispatch(sketch, program, stage)
    elif program.stage in ("FRAG", "VERT"):
        _draw(sketch, program, stage)
    else:
        message = f"`new` takes a COMP, FRAG or VERT program, and this is {program.stage}"
        raise NotSupported(message, shader.where)


def _draw(sketch: Sketch, program: tgsi.Program, stage: Stage) -> None:
    sketch.places_vertices = program.stage == "VERT"
    (entry,) = reflect(stage, tgsi.translate(program).binary).entry_points
    if program.properties.get("FS_COLOR0_WRITES_ALL_CBUFS"):
        entry = entry._replace(outputs=entry.outputs[:1])
    bind = _bind(sketch, program)
    draw = draw_fields(
        sketch, entry, {"shader": stage.shader.name, "entry": stage.entry, "specialization": None}
    )
    sketch.steps.append(Lines(draw=Lines({**draw, "bind": bind or None})))


def _bind(sketch: Sketch, program: tgsi.Program) -> Fields:
    bind: Fields = {}
    bindable = program.bindable()
    for resource in (each for file in program.resources.values() for each in file.values()):
        if resource.name in bindable:
            bind[resource.name] = _register(sketch, program, resource)
    for index in program.resources.get("SAMP", {}).keys() - program.resources.get("SVIEW", {}).keys():
        bind[f"SVIEW[{index}]"] = _register(
            sketch, program, tgsi.Resource(f"SVIEW[{index}]", "SVIEW", raw=False)
        )
    for space in ("INPUT", "GLOBAL"):
        if re.search(rf"\bR{space}\b", program.text):
            bind[space] = _register(sketch, program, tgsi.Resource(space, space))
    return bind


def _dispatch(sketch: Sketch, program: tgsi.Program, stage: Stage) -> None:
    block = program.block or (_BLOCK if sketch.guess.invocations > 1 else (1,))
    groups = sketch.groups_of(math.prod(block))
    bind = _bind(sketch, program)
    memory = {
        "local": _MEMORY + 16 * sketch.length if re.search(r"\b(RLOCAL|SHARED)\b", program.text) else None,
        "private": _MEMORY if re.search(r"\bR?PRIVATE\b", program.text) else None,
    }
    sketch.shader["memory"] = memory if any(memory.values()) else None
    dispatch = Lines(
        entry=stage.entry, groups=[groups], block=None if program.block else list(block), bind=bind or None
    )
    sketch.steps.append(Lines(dispatch=dispatch))


def _use(program: tgsi.Program, resource: tgsi.Resource) -> Use:
    """An indirect index may reach any register of the file."""
    spellings = [f"R?{re.escape(resource.name)}", rf"{re.escape(resource.file)}\[\s*[A-Z]"]
    if resource.file == "GLOBAL":
        spellings.append("MEMORY")
    register = f"(?:{'|'.join(spellings)})"
    is_stored = re.search(rf"\bSTORE\s+{register}", program.text)
    is_loaded = re.search(rf"\bLOAD\b.*?,\s*{register}", program.text)
    is_atomic = re.search(rf"\bATOM\w+.*?,\s*{register}", program.text)
    return Use(bool(is_loaded or is_atomic or not is_stored), bool(is_stored or is_atomic))


def _register(sketch: Sketch, program: tgsi.Program, resource: tgsi.Resource) -> Item:
    if resource.file == "SAMP":
        return sketch.sampler(compares=bool(re.search(rf"{re.escape(resource.name)}.*SHADOW", program.text)))
    wanted, use, target = resource.name.lower(), _use(program, resource), resource.target
    scalar = next(
        (SCALARS[name] for name, opcode in _OPCODES.items() if opcode.search(program.text)),
        SCALARS["u32" if program.stage == "COMP" else "f32"],
    )
    if resource.raw and resource.is_buffer:
        registers = program.lengths.get(resource.name)
        count = _VECTOR * (registers or 4 * sketch.length)
        is_matrix = sketch.places_vertices and scalar.kind == "f" and (registers or 0) >= _VECTOR
        init = sketch.near_identity(_VECTOR, _VECTOR) if is_matrix else None
        element = lay_out(Numeric(scalar), "std430", None)
        return sketch.buffer(wanted, element, count, use, resource.name, init)
    texel = SCALARS[{"f": "f32", "s": "i32", "u": "u32"}[resource.texel]]
    format = find_format(resource.format) if resource.format else plain_format(texel, _VECTOR)
    if target and target.shadow:
        format = find_format("D32_SFLOAT")
    is_undeclared = resource.file == "SVIEW" and resource not in program.resources.get("SVIEW", {}).values()
    view = target.view if target and not is_undeclared else ("2D", False, False)
    return sketch.image(wanted, format, view, use, resource.name)
