import pytest

from vkrunner.backends.vulkan.device import LogicalDevice

COLOUR = """
  colour:
    glsl: |
      #version 450
      layout(push_constant) uniform P { vec4 chosen; };
      layout(location = 0) out vec4 result;
      void main() { result = chosen; }
"""


def draw(colour, more):
    return f"draw: {{fragment: colour, push: {{type: f32, values: {colour}}}, {more}}}"


def assert_passes(outcome):
    assert (outcome.status, outcome.message) == ("Pass", "")


def test_one_resource_serves_as_image_and_as_buffer_in_turn(run):
    assert_passes(
        run("""
shaders:
  as_image:
    glsl: |
      #version 450
      layout(binding = 0, r32ui) uniform uimage2DArray texels;
      void main() { ivec3 p = ivec3(gl_GlobalInvocationID); imageStore(texels, p, imageLoad(texels, p) * 2); }
  as_buffer:
    glsl: |
      #version 450
      layout(binding = 0) buffer B { uint words[]; };
      void main() { words[gl_GlobalInvocationID.x] += 1; }
images:
  both: {format: R32_UINT, size: [3, 2], layers: 2, init: i}
steps:
  - dispatch: {shader: as_image, groups: [3, 2, 2], bind: {0: both}}
  - dispatch: {shader: as_buffer, groups: [12], bind: {0: both}}
  - dispatch: {shader: as_image, groups: [3, 2, 2], bind: {0: both}}
  - expect: {of: both, equals: 4 * i + 2}
""")
    )


def test_a_mip_level_is_drawn_and_then_sampled(run):
    assert_passes(
        run(f"""
shaders:{COLOUR}
  fetch:
    glsl: |
      #version 450
      layout(binding = 0) uniform sampler2D texels;
      layout(binding = 1) buffer B {{ vec4 seen[]; }};
      void main() {{ seen[gl_WorkGroupID.x] = textureLod(texels, vec2(0.5), gl_WorkGroupID.x); }}
images:
  pyramid: {{format: R8G8B8A8_UNORM, size: [4, 4], levels: 3, init: 0}}
buffers:
  seen: {{type: f32, count: 12}}
samplers:
  plain: {{}}
steps:
  - {draw([1, 0, 1, 0], "color: {image: pyramid, level: 1}")}
  - clear: {{image: pyramid, level: 2, color: [0, 1, 1, 1]}}
  - dispatch: {{shader: fetch, groups: [3], bind: {{0: {{resource: pyramid, sampler: plain}}, 1: seen}}}}
  - expect: {{of: seen, equals: [0, 0, 0, 0, 1, 0, 1, 0, 0, 1, 1, 1]}}
""")
    )


@pytest.mark.parametrize("format", ["D16_UNORM", "D32_SFLOAT", "D32_SFLOAT_S8_UINT"])
def test_depth_goes_to_the_device_and_back(run, format):
    state = "state: {depthTestEnable: true, depthWriteEnable: true}"
    stencil = "  - expect: {of: depths, channels: s, equals: 7 + x}" if "S8" in format else ""
    initial = "'(x, 7 + x)[c]'" if "S8" in format else "x"
    assert_passes(
        run(f"""
shaders:{COLOUR}
images:
  picture: {{format: R8_UNORM, size: [2, 1], init: 0}}
  depths: {{format: {format}, size: [2, 1], init: {initial}}}
steps:
  - {draw([1, 0, 0, 0], f"color: picture, depth: depths, rectangle: [0, 0, 2, 1, 0.5], {state}")}
  - expect: {{of: picture, equals: x}}
  - expect: {{of: depths, channels: d, equals: x / 2, abs: 0.0001}}
{stencil}
""")
    )


MULTISAMPLED = f"""
shaders:{COLOUR}
images:
  samples: {{format: R8_UNORM, size: [2, 1], samples: 4}}
  resolved: {{format: R8_UNORM, size: [2, 1]}}
steps:
  - clear: {{image: samples, color: [0, 0, 0, 0]}}
  - {draw([1, 0, 0, 0], "color: samples, resolve: resolved, rectangle: [0, 0, 1.5, 1]")}
  - expect: {{of: resolved, equals: [1, 0.5], abs: 0.01}}
"""


def test_samples_are_resolved(run):
    assert_passes(run(MULTISAMPLED))


def test_samples_cannot_be_read_directly(run):
    outcome = run(MULTISAMPLED.replace("of: resolved", "of: samples"))
    assert outcome.status == "Error"
    assert "multisampled" in outcome.message


def test_blending_and_a_gap_among_the_locations(run):
    state = "state: {blendEnable: true, dstColorBlendFactor: one}"
    assert_passes(
        run(f"""
shaders:{COLOUR.replace("location = 0", "location = 2")}
images:
  picture: {{format: R8G8_UNORM, size: [2, 2], init: 0.2}}
steps:
  - {draw([0.4, 0, 0, 0], f"color: {{2: picture}}, {state}")}
  - expect: {{of: picture, equals: '(0.6, 0.2)[c]', abs: 0.005}}
""")
    )


@pytest.mark.parametrize(
    ("image", "more", "status", "message"),
    [
        ("R8_UNORM, size: [2, 1], samples: 64", "color: other", "NotSupported", "64 samples"),
        ("R8_UNORM, size: [100000, 1]", "color: other", "NotSupported", "maxFramebufferWidth"),
        ("R64G64B64_SFLOAT, size: [2, 1]", "color: other", "NotSupported", "COLOR_ATTACHMENT"),
        ("R8_UNORM, size: [2, 1]", "color: picture, depth: other", "Error", "does not suit"),
        ("R8_UNORM, size: [2, 1]", "color: picture, resolve: other", "Error", "must have one sample"),
        ("R8_UNORM, size: [2, 1]", "color: [other, other]", "Error", "attached twice"),
        ("R8_UNORM, size: [2, 1]", "color: other, size: [3, 1]", "Error", "framebuffer 3x1"),
        ("R8_UNORM, size: [2, 1]", "color: other, count: 3", "Error", "reads location 0"),
        ("R8_UNORM, size: [2, 1]", "color: other, attributes: [other], count: 3", "Error", "has fewer"),
        ("R8_UNORM, size: [2, 1]", "color: other, state: {topology: patch_list}", "Error", "patch_list"),
    ],
)
def test_a_draw_that_would_be_invalid_never_reaches_the_driver(run, image, more, status, message):
    outcome = run(f"""
shaders:{COLOUR}
images:
  picture: {{format: R8_UNORM, size: [2, 1]}}
  other: {{format: {image}}}
steps:
  - {draw([1, 0, 0, 0], "color: picture")}
  - {draw([1, 0, 0, 0], more)}
  - expect: {{of: picture, equals: 1}}
""")
    assert outcome.status == status
    assert message in outcome.message


def test_draws_to_images_of_one_format_share_their_pipeline(run, monkeypatch):
    created = []
    create = LogicalDevice.create_pipeline
    monkeypatch.setattr(LogicalDevice, "create_pipeline", lambda *given: created.append(1) or create(*given))
    outcome = run("""
shaders:
  paint:
    glsl: |
      #version 450
      layout(push_constant) uniform Given { float shade; };
      layout(location = 0) out vec4 color;
      void main() { color = vec4(shade, 0, 0, 1); }
images:
  first: {format: R8G8B8A8_UNORM, size: [2, 2], init: 0}
  second: {format: R8G8B8A8_UNORM, size: [2, 2], init: 0}
  wider: {format: R32G32B32A32_SFLOAT, size: [2, 2], init: 0}
steps:
  - draw: {fragment: paint, color: first, push: {type: f32, values: [0.2]}}
  - draw: {fragment: paint, color: second, push: {type: f32, values: [1.0]}}
  - draw: {fragment: paint, color: wider, push: {type: f32, values: [7.0]}}
  - expect: {of: first, equals: {cycle: [0.2, 0, 0, 1]}}
  - expect: {of: second, equals: {cycle: [1, 0, 0, 1]}}
  - expect: {of: wider, equals: {cycle: [7, 0, 0, 1]}}
""")
    assert (outcome.status, outcome.message, len(created)) == ("Pass", "", 2)
