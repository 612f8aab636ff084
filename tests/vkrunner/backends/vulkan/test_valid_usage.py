"""Each case is refused with a reason, or runs with nothing for the validation layer to report."""

import json

import pytest

RESOURCES = """
buffers:
  out: {type: f32, count: 4, init: 0}
  corners: {type: vec2, init: [-1, -1, 3, -1, -1, 3]}
  whole: {type: ivec2, count: 4, init: 0}
  order: {type: u16, init: [0, 1, 2, 3, 65535]}
  restarts: {type: u16, count: 3, init: 65535}
  dots: {type: vec2, count: 4, init: 0}
  texels: {format: R32_SFLOAT, count: 4, init: 1}
images:
  picture: {format: R32_SFLOAT, size: [2, 2], init: 1}
  pyramid: {format: R32_SFLOAT, size: [2, 2], levels: 2, init: 1}
  cubes: {format: R32_SFLOAT, size: [2, 2], layers: 12, init: 1}
  depths: {format: D16_UNORM, size: [2, 2], init: 1}
  counts: {format: R32_UINT, size: [2, 2], init: 0}
  samples: {format: R32_SFLOAT, size: [2, 2], samples: 4}
"""
CORNER = "layout(location = 0) in vec2 p; void main() { gl_Position = vec4(p, 0, 1); }"
ONE = "layout(location = 0) out float c; void main() { c = 1; }"
TEXELS = "normalized: false, address: clamp_to_edge"


def shaders(**sources):
    return "shaders: " + json.dumps({k: {"glsl": f"#version 450\n{v}"} for k, v in sources.items()})


def compute(declarations, value, bind="", more="", sampler="", before=""):
    main = f"{declarations}\nlayout(binding = 0) buffer O {{ float o[]; }}; void main() {{ o[0] = {value}; }}"
    return f"""{shaders(main=main)}{RESOURCES}
samplers: {{s: {{{sampler}}}}}
steps: [{before} dispatch: {{groups: [1], bind: {{0: out, {bind}}}, {more}}},
  expect: {{of: out, equals: [1, 0, 0, 0]}}]"""


def sample(sampler, kind="2D", value="textureLod(t, vec2(0), 0).x", image="picture", more=""):
    bind = f"1: {{resource: {image}, sampler: s, {more}}}"
    return compute(f"layout(binding = 1) uniform sampler{kind} t;", value, bind, sampler=sampler)


def draw(more="", attributes="corners", color="picture", vertex=CORNER, fragment=ONE, **others):
    stages = "".join(f"{stage}: {stage}, " for stage in ("vertex", "fragment", *others))
    return f"""{shaders(vertex=vertex, fragment=fragment, **others)}{RESOURCES}
samplers: {{s: {{}}}}
steps: [clear: picture, draw: {{{stages} color: {color}, attributes: [{attributes}], {more}}},
  expect: {{of: picture, equals: 1}}]"""


def components(written, read):
    return draw(
        vertex=f"layout(location = 0, component = {written}) out float v;" + CORNER.replace("}", "v = 1; }"),
        fragment=f"layout(location = 0, component = {read}) flat in float v;" + ONE.replace("c = 1", "c = v"),
    )


def sized(length):
    declarations = "layout(constant_id = 0) const int n = 2; shared float pool[n];"
    return compute(declarations, "(pool[int(o[1])] = 1)", more=f"specialization: {{0: {length}}}")


def pushed(values):
    return compute("layout(push_constant) uniform P { float p, q; };", "p + q", more=f"push: {values}")


def image_and_buffer(access):
    declarations = f"""layout(binding = 1) buffer B {{ float b[]; }};
        layout(binding = 2, r32f) {access} uniform image2D t;"""
    text = compute(declarations, "(b[1] = 1 + imageLoad(t, ivec2(0)).x) - 1", "1: picture, 2: picture")
    return text.replace("0]}]", "0]}, expect: {of: picture, equals: [1, 2, 1, 1]}]")


SHADOW = {"kind": "2DShadow", "value": "textureLod(t, vec3(0), 0)"}
FROM_LINES = "layout(lines) in; layout(points, max_vertices = 1) out; void main() { EmitVertex(); }"
READS = "layout(location = 1) in float v; layout(location = 0) out float c; void main() { c = v; }"
FETCHES = "layout(binding = 0) uniform sampler2D t;" + ONE.replace("= 1", "= texelFetch(t, ivec2(0), 0).x")
TEXEL_BUFFER = ("layout(binding = 1) uniform samplerBuffer t;", "texelFetch(t, 0).x")
ERRORS = {
    "min_lod above": sample("min_lod: 2, max_lod: 1"),
    "custom border": sample("border: float_custom"),
    "address must be clamp": sample("normalized: false"),
    "takes one filter": sample(TEXELS + ", mipmap: linear"),
    "needs a normalized sampler": sample(TEXELS, value="textureGather(t, vec2(0)).x"),
    "no plain 1D or 2D": sample(TEXELS, "2DArray", "textureLod(t, vec3(0), 0).x", "cubes"),
    "a sampler with compare": sample("", image="depths", **SHADOW),
    "a sampler without compare": sample("compare: less", image="depths"),
    "no image with a depth format": sample("compare: less", **SHADOW),
    "takes no offset or size": sample("", more="offset: 4"),
    "takes no level": compute(*TEXEL_BUFFER, "1: {resource: texels, level: 1}"),
    "less than a texel": compute(*TEXEL_BUFFER, "1: {resource: texels, size: 2}"),
    "block of 8 bytes, and 4 are given": pushed("{type: f32, values: [1]}"),
    "with this specialization": sized(0),
    "both given and varying": compute("", "1", more="subgroup: {size: min, varying: true}"),
    "both as an image and as a buffer": image_and_buffer(""),
    "multisampled: clear it": compute("", "1", before="copy: {from: picture, to: samples},"),
    "as 32-bit float, and its data is R32G32_SINT": draw(attributes="whole"),
    "multiples of 4": draw(attributes="{buffer: corners, stride: 6}"),
    "names vertex 3": draw("indices: order, count: 3, first: 1"),
    "names vertex -1": draw("indices: order, count: 3, vertex_offset: -1"),
    "starts past the end": draw("indices: order", "{buffer: corners, offset: 8000}"),
    "the vertex shader does not write": draw(fragment=READS),
    "input has Component 1, and the vertex shader's output has Component 2": components(2, 1),
    "with alpha at location 0": draw("state: {alphaToCoverageEnable: true}"),
    "holds int values": sample("", image="counts").replace("sampler2D", "isampler2D"),
    "writes 32-bit float to location 0": draw(color="counts"),
    "width must be above 0": draw("viewport: [0, 0, 0, 2]"),
    "minSampleShading": draw("state: {minSampleShading: 2}"),
    "VkPrimitiveTopology is one value": draw("state: {topology: [line_list, line_strip]}"),
    "VkSamplerAddressMode is one value": sample("address: mirrored_repeat | clamp_to_edge"),
    "'' is not a VkCompareOp": draw("state: {depthCompareOp: []}"),
    "its width and its height": draw("size: [2, 2, 6]"),
    "both an attachment": draw("bind: {0: {resource: picture, sampler: s}}", fragment=FETCHES),
    "full subgroups": draw().replace("x: vertex", "x: {shader: vertex, subgroup: {full: true}}"),
}
UNSUPPORTED = {
    "maxViewportDimensions": draw("viewport: [0, 0, 1e6, 2]"),
    "viewportBoundsRange": draw("viewport: [-1e6, 0, 2, 2]"),
    "COLOR_ATTACHMENT_BLEND": draw(
        "state: {blendEnable: true}", color="counts", fragment=ONE.replace("float", "uint")
    ).replace("of: picture", "of: counts"),
    "FILTER_LINEAR": sample("mipmap: linear", image="counts").replace("sampler2D", "usampler2D"),
    "VK_NV_fill_rectangle": draw("state: {polygonMode: fill_rectangle}"),
    "maxVertexOutputComponents": draw(vertex="layout(location = 60) out float far;" + CORNER),
}
SOUND = {
    "a draw": draw(),
    "matching components": components(2, 2),
    "a restart": draw(
        "indices: restarts, state: {topology: triangle_strip, primitiveRestartEnable: true}"
    ).replace("equals: 1}]", "equals: 0}]"),
    "indices": draw("indices: order, count: 3"),
    "a flipped viewport": draw("viewport: [0, 2, 2, -2]"),
    "texel coordinates in a pyramid": sample(TEXELS, image="pyramid"),
    "texel coordinates with a separate sampler": compute(
        "layout(binding = 1) uniform texture2D t; layout(binding = 2) uniform sampler q;",
        "textureLod(sampler2D(t, q), vec2(0), 0).x",
        "1: pyramid, 2: s",
        sampler=TEXELS,
    ),
    "no rasterization": draw("state: {rasterizerDiscardEnable: true}").replace("equals: 1}]", "equals: 0}]"),
    "a comparison": sample("compare: less", image="depths", **SHADOW),
    "a cube array": sample("", "CubeArray", "textureLod(t, vec4(1), 0).x", "cubes"),
    "a read-only image that is written as a buffer": image_and_buffer("readonly"),
    "push constants from a buffer": pushed("texels").replace("p + q", "p * q"),
    "an array's length": sized(3),
    "robustness": "requires: [robustBufferAccess]\n" + compute("", "1"),
}


@pytest.mark.parametrize("message", ERRORS)
def test_undefined_work_is_an_error(run, message):
    outcome = run(ERRORS[message])
    assert (outcome.status, message in outcome.message) == ("Error", True), outcome.message
    assert "case.yaml:" in outcome.message


@pytest.mark.parametrize("message", UNSUPPORTED)
def test_too_much_is_not_supported(run, message):
    outcome = run(UNSUPPORTED[message])
    assert (outcome.status, message in outcome.message) == ("NotSupported", True), outcome.message


@pytest.mark.parametrize("name", SOUND)
def test_its_sound_neighbour_passes(run, name):
    outcome = run(SOUND[name])
    assert (outcome.status, outcome.message) == ("Pass", "")


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        (draw(geometry=FROM_LINES), ("takes other primitives", "lacks geometryShader")),
        (draw("state: {topology: point_list}"), ("values of picture differ", "lacks maintenance5")),
        (
            draw("state: {topology: line_list_with_adjacency}", "dots"),
            ("values of picture differ", "lacks geometryShader"),
        ),
        (draw("state: {blendEnable: true, colorBlendOp: multiply}"), ("must be both", "lacks VK_EXT_blend")),
        (
            draw("state: {blendEnable: true, colorBlendOp: zero, alphaBlendOp: zero}"),
            ("picture differ", "lacks"),
        ),
    ],
    ids=["geometry input", "point size", "adjacency", "two blend operations", "a rare blend operation"],
)
def test_what_depends_on_the_device(run, text, answers):
    message = run(text).message
    assert any(answer in message for answer in answers)
    assert "validation layer" not in message


def test_many_dynamic_descriptors_run_or_name_the_limit(run):
    bind = "1: [" + "{resource: texels, dynamic_offset: 0}, " * 100 + "]"
    outcome = run(compute("layout(binding = 1) buffer M { float m; } many[100];", "many[99].m", bind))
    assert outcome.status == "Pass" or "the number of such descriptors" in outcome.message


def test_a_script_may_give_fewer_push_constants_than_the_block(run):
    script = """#!amber
        SHADER compute main GLSL
        #version 450
        layout(push_constant) uniform P { uint used, unused; };
        layout(binding = 0) buffer O { uint o; };
        void main() { o = used; }
END
        BUFFER given DATA_TYPE uint32 DATA 7 END
        BUFFER out DATA_TYPE uint32 DATA 0 END
        PIPELINE compute pipeline
          ATTACH main
          BIND BUFFER given AS push_constant
          BIND BUFFER out AS storage DESCRIPTOR_SET 0 BINDING 0
        END
        RUN pipeline 1 1 1
        EXPECT out IDX 0 EQ 7"""
    outcome = run(script, ".amber")
    assert (outcome.status, outcome.message) == ("Pass", "")


def test_a_depth_that_was_never_written_is_neither_0_nor_1(run):
    text = draw("depth: depths").replace("D16_UNORM, size: [2, 2], init: 1", "D32_SFLOAT, size: [2, 2]")
    outcome = run(text.replace("of: picture, equals: 1", "of: depths, any_of: [0, 1]"))
    assert "4 of 4 values of depths differ" in outcome.message
