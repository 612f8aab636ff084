"""A draw for a fragment or a vertex shader, with the images and the other stage that it needs."""

from collections.abc import Iterator

from spvasm.interface import Attribute, EntryPoint
from vkrunner.authoring.new.sketch import IMAGE_SIDE, Sketch, Use
from vkrunner.casefiles.yaml.writer.text import Fields, Lines
from vkrunner.data.blocks import scalar_type
from vkrunner.data.formats import find_format, plain_format
from vkrunner.data.layout import Numeric, lay_out

_GLSL_PREFIXES = {"float": "", "int": "i", "uint": "u"}


def draw_fields(sketch: Sketch, entry: EntryPoint, stage: Fields) -> Fields:
    """The shader under test, with a simple one for the other stage."""
    own = stage if any(stage[key] for key in ("entry", "specialization")) else stage["shader"]
    if entry.model == "Fragment":
        fields: Fields = {
            "vertex": _helper(sketch, "vertex", _vertex_shader(entry.inputs)) if entry.inputs else None
        }
        fields["fragment"] = own
        outputs = {
            each.location: plain_format(scalar_type(each.scalar), each.components + (each.components == 3))
            for each in entry.outputs
        }
    else:
        fields = {"vertex": own, "fragment": _helper(sketch, "fragment", _fragment_shader(entry.outputs))}
        fields |= {
            "attributes": {str(each.location): _attribute(sketch, each) for each in entry.inputs} or None,
            "count": 3,
        }
        outputs = {0: find_format("R8G8B8A8_UNORM")}
    colors: Fields = {}
    for location, format in outputs.items():
        use, place = Use(is_read=False, is_written=True), f"the colour at location {location}"
        wanted = f"color_{location}" if len(outputs) > 1 else "color"
        colors[str(location)] = name = sketch.image(wanted, format, ("2D", False, False), use, place)
        sketch.steps.append({"clear": name})
    return {**fields, "color": colors or None, "size": None if colors else [IMAGE_SIDE, IMAGE_SIDE]}


def _helper(sketch: Sketch, stage: str, lines: Iterator[str]) -> str:
    sketch.other_shaders[stage] = Lines(glsl="".join(f"{line}\n" for line in ("#version 450", *lines)))
    return stage


def _attribute(sketch: Sketch, attribute: Attribute) -> str:
    dtype, count = scalar_type(attribute.scalar), attribute.components
    element = lay_out(Numeric(dtype, count), "std430", None)
    # The first attribute is most likely the position. Its triangle covers the picture, since drivers
    # differ in the pixels that they give to an edge.
    corners = [[-2, -2, 0.5, 1], [6, -2, 0.5, 1], [-2, 6, 0.5, 1]]
    init = [corner[:count] for corner in corners] if not attribute.location and dtype.kind == "f" else None
    place = f"the attribute at location {attribute.location}"
    return sketch.buffer(f"attribute_{attribute.location}", element, 3, Use(), place, init)


def _glsl_type(attribute: Attribute) -> str:
    kind = attribute.scalar.kind
    return kind if attribute.components == 1 else f"{_GLSL_PREFIXES[kind]}vec{attribute.components}"


def _vertex_shader(inputs: tuple[Attribute, ...]) -> Iterator[str]:
    """Gives each float input a gradient, and each integer input a constant."""
    yield "layout(location = 0) in vec4 corner;"
    yield from (
        f"layout(location = {each.location}) out {_glsl_type(each)} out{each.location};" for each in inputs
    )
    yield from ("void main() {", "  gl_Position = corner;")
    for each in inputs:
        value = "corner * 0.5 + 0.5" if each.scalar.kind == "float" else "1"
        yield f"  out{each.location} = {_glsl_type(each)}({value});"
    yield "}"


def _fragment_shader(outputs: tuple[Attribute, ...]) -> Iterator[str]:
    """Shows the first float output as a colour."""
    shown = next((each for each in outputs if each.scalar == ("float", 32)), None)
    if shown:
        yield f"layout(location = {shown.location}) in {_glsl_type(shown)} shown;"
    yield "layout(location = 0) out vec4 color;"
    parts = ["shown", *["1"] * (4 - shown.components)] if shown else ["1"]
    yield f"void main() {{ color = vec4({', '.join(parts)}); }}"
