"""A new case needs no edit to be blessed and to pass."""

import pytest

import spvasm
from vkrunner import casefiles
from vkrunner.authoring.new import new_case
from vkrunner.errors import CaseError, NotSupported

BLOCKS = """#version 450
layout(local_size_x_id = 7, local_size_x = 4) in;
layout(constant_id = 1) const int GAIN = 3;
layout(constant_id = 2) const bool FLIP = true;
struct Light { vec3 color; uint on; float weights[2][2]; };
layout(binding = 0, std140, row_major) uniform Room { Light lights[2]; mat2x3 turn; } room;
layout(set = 1, binding = 2) buffer Far { layout(offset = 32) float first; int steps[]; };
layout(binding = 1) readonly buffer Rows { uint x[]; } rows[2];
layout(binding = 3) writeonly buffer Big { float big[100000]; };
layout(push_constant) uniform Push { layout(offset = 8) vec2 shift; };
void main() {
  uint n = gl_GlobalInvocationID.x;
  steps[3 * n] = int(rows[1].x[n] + room.lights[1].on) * GAIN + int(FLIP);
  big[n] = room.turn[1].z * room.lights[n % 2].weights[1][0] + shift.y + first;
}
"""

IMAGES = """#version 450
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0) uniform sampler2DArray layers;
layout(binding = 1) uniform utexture3D volume;
layout(binding = 2) uniform sampler plain;
layout(binding = 3, r32i) readonly uniform iimageBuffer texels;
layout(binding = 4, rgba8) writeonly uniform image2D picture;
void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  float number = texelFetch(usampler3D(volume, plain), ivec3(p, 1), 0).r + imageLoad(texels, p.x).r;
  imageStore(picture, p, vec4(texelFetch(layers, ivec3(p, 2), 0).rgb, number / 256));
}
"""

FRAGMENT = """#version 450
layout(location = 1) in vec2 place;
layout(location = 2) flat in int number;
layout(location = 0) out vec3 color;
void main() { color = vec3(place, number); }
"""

VERTEX = """#version 450
layout(location = 0) in vec3 corner;
layout(location = 1) in float shade;
layout(location = 0) out float grey;
void main() { gl_Position = vec4(corner, 1); grey = shade / 5; }
"""

SHADOWS = """#version 450
layout(binding = 0) uniform sampler2D colors;
layout(binding = 1) uniform texture2D depths;
layout(binding = 2) uniform samplerShadow nearer;
layout(binding = 3) buffer Out { vec4 result; };
float lit(samplerShadow how) { return textureLod(sampler2DShadow(depths, how), vec3(0.1, 0.1, 0.5), 0); }
void main() { result = textureLod(colors, vec2(0.1), 0) + lit(nearer); }
"""

TRANSFORM = """#version 450
layout(location = 0) in vec3 corner;
layout(binding = 0) uniform Camera { mat4 model, views[2]; };
void main() { gl_Position = views[1] * model * vec4(corner, 1); }
"""

POINTERS = """#version 450
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Floats { vec2 pairs[]; };
layout(push_constant) uniform Push { Floats from; };
void main() { from.pairs[gl_GlobalInvocationID.x] *= 3; }
"""

RAYS = """#version 460
#extension GL_EXT_ray_query : require
layout(binding = 0) uniform accelerationStructureEXT world;
layout(binding = 1) writeonly buffer Out { uint hits[]; };
void main() {
  rayQueryEXT query;
  rayQueryInitializeEXT(query, world, 0, 255, vec3(0), 0, vec3(0, 0, 1), 9);
  rayQueryProceedEXT(query);
  hits[gl_GlobalInvocationID.x] = rayQueryGetIntersectionTypeEXT(query, true);
}
"""

HLSL = """RWStructuredBuffer<uint> words;
[numthreads(4, 1, 1)]
void Twice(uint3 id : SV_DispatchThreadID) { words[id.x] *= 2; }
"""

TGSI_FRAGMENT = """FRAG
DCL IN[0], COLOR, LINEAR
DCL OUT[0], COLOR
DCL CONST[0][0]
MUL OUT[0], IN[0], CONST[0][0]
END
"""

TGSI_VERTEX = """VERT
DCL IN[0]
DCL OUT[0], POSITION
DCL CONST[0][0..3]
DP4 OUT[0].x, IN[0], CONST[0][0]
DP4 OUT[0].y, IN[0], CONST[0][1]
DP4 OUT[0].z, IN[0], CONST[0][2]
DP4 OUT[0].w, IN[0], CONST[0][3]
END
"""

KERNEL = """
typedef struct { float3 at; short tag; int pair[2]; } Item;
kernel void move(global Item *items, constant float8 *by, local int *scratch,
                 global int *sums, float2 k, int n) {
  int id = get_global_id(0);
  scratch[get_local_id(0)] = items[id].pair[1];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < n) sums[2 * id] = scratch[0] + items[id].tag;
  items[id].at.y = by[id].s7 * k.y;
}
"""

TGSI = """COMP
DCL SV[0], THREAD_ID
DCL BUFFER[0]
DCL BUFFER[2]
DCL CONST[0][0]
DCL IMAGE[0], 2D, PIPE_FORMAT_R32_UINT, WR
DCL TEMP[0..1]
IMM[0] UINT32 {2, 0, 0, 0}
SHL TEMP[0].x, SV[0].xxxx, IMM[0].xxxx
LOAD TEMP[1].x, BUFFER[0], TEMP[0].xxxx
UADD TEMP[1].x, TEMP[1].xxxx, CONST[0][0].yyyy
STORE BUFFER[2].x, TEMP[0].xxxx, TEMP[1].xxxx
STORE IMAGE[0], SV[0], TEMP[1].xxxx, 2D, PIPE_FORMAT_R32_UINT
END
"""


@pytest.fixture
def new(tmp_path):
    def make(name, source):
        (tmp_path / name).write_bytes(source if isinstance(source, bytes) else source.encode())
        made = new_case(tmp_path / name, tmp_path / "case.yaml", None, None)
        (tmp_path / "case.yaml").write_text(made.text)
        return made

    return make


@pytest.mark.parametrize(
    ("name", "source", "declares"),
    [
        (
            "a.comp",
            BLOCKS,
            ["layout: std140", "turn: {type: mat2x3, row_major: true}", "# GAIN\n", "1.2: far"],
        ),
        ("a.comp", IMAGES, ["layers: 4", "size: [16, 16, 16]", "format: R32_SINT", "R8G8B8A8_UNORM"]),
        ("a.frag", FRAGMENT, ["out int out2", "blessed by the driver", "ulp: 64"]),
        ("a.vert", VERTEX, ["attribute_1", "blessed by the driver"]),
        ("a.cl", KERNEL, ["entry: move", "tag:", '"f32[8]"', "k: [1.5, 1.5]"]),
        ("a.tgsi", TGSI, ["BUFFER[2]: written", "CONST[0]: read", "R32_UINT"]),
        ("a.comp", SHADOWS, ["compare: less", "D32_SFLOAT", "R32G32B32A32_SFLOAT"]),
        ("a.vert.glsl", TRANSFORM, ["{of: color, equals: 1.0, ulp: 1}"]),
        ("a.hlsl", HLSL, ["entry: Twice"]),
        ("a.tgsi", TGSI_FRAGMENT, ["out vec4 out24", "blessed by the driver"]),
        ("a.tgsi", TGSI_VERTEX, ["{of: color, equals: 1.0, ulp: 1}"]),
    ],
    ids=[
        *("blocks", "images", "fragment", "vertex", "kernel", "tgsi"),
        *("shadows", "transform", "hlsl", "tgsi fragment", "tgsi vertex"),
    ],
)
def test_a_new_case_is_blessed_and_passes(new, blessed, executor, tmp_path, name, source, declares):
    assert new(name, source).warning == ""
    text = blessed(tmp_path / "case.yaml")
    assert [each for each in declares if each not in text] == []
    outcome = executor.run(casefiles.load(tmp_path / "case.yaml"))
    lacks_shorts = name == "a.cl" and outcome.status == "NotSupported"
    assert outcome.status == "Pass" or lacks_shorts, outcome.message


def test_a_module_without_names_gets_numbered_members(new, blessed, executor, tmp_path):
    new("a.comp", BLOCKS)
    (module,) = executor.run(casefiles.load(tmp_path / "case.yaml", is_draft=True)).modules.values()
    lines = spvasm.disassemble(module, raw_id=True).splitlines()
    new("dump.bin", spvasm.assemble("\n".join(line for line in lines if "Name " not in line)))
    assert "of: binding_2.m1" in blessed(tmp_path / "case.yaml")
    assert executor.run(casefiles.load(tmp_path / "case.yaml")).status == "Pass"


def test_a_draw_that_changes_nothing_is_blessed_only_on_request(new, blessed, tmp_path):
    new("a.vert", "#version 450\nvoid main() { gl_Position = vec4(9); }")
    path = tmp_path / "case.yaml"
    with pytest.raises(CaseError, match="the draws leave color unchanged"):
        blessed(path)
    path.write_text(path.read_text() + "  - expect: {of: color}\n")
    assert "{of: color, equals: 0.0, ulp: 1}" in blessed(path)


def test_a_pointer_gets_a_buffer_of_the_numbers_that_it_points_to(new):
    assert "from: {type: f32" in new("a.comp", POINTERS).text


def test_ray_queries_get_a_scene_and_are_blessed_by_the_driver(new, blessed, executor, tmp_path):
    new("a.comp", RAYS)
    if "VK_KHR_ray_query" not in executor.device.extensions:
        pytest.skip("the device has no ray queries")
    assert "count: 16, equals: 1}  # blessed by the driver" in blessed(tmp_path / "case.yaml")


def test_the_sizes_suit_every_subgroup_size(new, blessed, tmp_path):
    source = """#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer B { uint a[]; };
void main() { if (subgroupElect()) a[gl_SubgroupID * 16] = 7; }
"""
    new("a.comp", source)
    assert "count: 128" in (tmp_path / "case.yaml").read_text()


def test_subgroup_sizes_that_cannot_run_the_case_do_not_count(new, blessed, tmp_path):
    source = """#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 32) in;
layout(binding = 0) writeonly buffer B { int a[]; };
void main() {
  coopMatStore(coopmat<int, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(5), a, gl_SubgroupID * 64, 8, 0);
}
"""
    try:
        new("a.comp", source)
    except NotSupported as error:
        pytest.skip(str(error))
    assert "count: 64, equals: 5}" in blessed(tmp_path / "case.yaml")


def test_a_huge_block_is_not_run(new):
    source = (
        "#version 450\nlayout(binding = 0) buffer B { int a[100000000]; };\nvoid main() { a[-a[0]] = 1; }"
    )
    assert new("a.comp", source).warning == ""


def test_inputs_that_leave_the_shader_undefined_are_reported(new):
    source = "#version 450\nlayout(binding = 0) buffer B { int a[]; };\nvoid main() { a[-a[0]] = 1; }"
    assert "a.comp:3" in new("a.comp", source).warning


@pytest.mark.parametrize(
    ("name", "source", "reason"),
    [
        ("a.comp", "#version 450\nvoid main() { nothing; }", "a.comp:2"),
        ("a.comp", "void main() {}", "a.comp:1.*#version"),
        (
            "a.comp",
            "#version 450\nlayout(binding = 0) buffer B { int a; } b[9999];\nvoid main() { b[1].a = 1; }",
            "at most 1024",
        ),
        ("a.txt", "", "ends in one of"),
        ("a.cl", "int helper(int x) { return x; }", "no kernel"),
        ("a.spv", b"\x03\x02\x23\x07\x00", "a.spv"),
        ("a.tgsi", "COMP\nFOO\nEND", "a.tgsi:2"),
    ],
)
def test_a_broken_shader_is_refused(new, name, source, reason):
    with pytest.raises((CaseError, NotSupported), match=reason):
        new(name, source)
