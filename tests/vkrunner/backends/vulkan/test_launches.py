"""Indirect launches, mesh draws, mip levels and subgroup_size."""

import pytest

from vkrunner import casefiles
from vkrunner.casefiles.writing import writer_for
from vkrunner.casefiles.yaml.writer import write_yaml
from vkrunner.errors import NotSupported
from vkrunner.model.outcome import Status


@pytest.fixture
def check(run, run_text, write_case, reference):
    """Runs a case, then the same as the writer gives it, and then a compute case on the reference."""

    def check(text, status=Status.PASS, message=""):
        outcome = run(text)
        if outcome.status == Status.NOT_SUPPORTED and "lacks" in outcome.message:
            pytest.skip(outcome.message)
        outcomes = [outcome]
        if status != Status.ERROR:
            outcomes.append(run(write_yaml(casefiles.load(write_case(text)))))
        if "draw:" not in text and status != Status.NOT_SUPPORTED:
            outcomes.append(run_text(text, executor=reference))
        for each in outcomes:
            assert (each.status, message in each.message) == (status, True), each.message

    return check


def shader(name, *lines):
    return f"  {name}:\n    glsl: |\n      #version 450\n" + "".join(f"      {line}\n" for line in lines)


COUNT = shader(
    "count", "layout(binding = 0) buffer T { uint total; };", "void main() { atomicAdd(total, 1); }"
)


def dispatches(commands, indirect, total, before=""):
    plan = shader("plan", "layout(binding = 0) buffer C { uint c[]; };", f"void main() {{ {before} }}")
    first = "  - dispatch: {shader: plan, groups: 1, bind: {0: commands}}\n"
    return f"""shaders:\n{COUNT}{plan if before else ""}
buffers:
  commands: {{type: u32, {commands}}}
  total: {{type: u32, init: [0]}}
steps:
{first if before else ""}
  - dispatch: {{shader: count, indirect: {indirect}, bind: {{0: total}}}}
  - expect: {{of: total, equals: {total}}}
"""


@pytest.mark.parametrize(
    "text",
    [
        dispatches("init: [2, 3, 4]", "commands", 24),
        dispatches("init: [9, 5, 1, 2]", "{buffer: commands, offset: 4}", 10),
        dispatches("init: [2, 0, 4]", "commands", 0),
        dispatches("count: 3", "commands", 6, before="c[0] = 1; c[1] = 2; c[2] = 3;"),
    ],
    ids=["given", "offset", "empty", "computed"],
)
def test_indirect_dispatch(check, text):
    check(text)


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        (dispatches("init: [2, 3, 4]", "commands", 23), Status.FAIL, "got 24"),
        (dispatches("count: 3", "commands", 1, before="c[0] = 1;"), Status.ERROR, "nothing has written"),
        (dispatches("init: [1, 1]", "commands", 1), Status.ERROR, "up to byte 12, and it has 8"),
        (
            dispatches("init: [1, 1, 1, 1]", "{buffer: commands, offset: 2}", 1),
            Status.ERROR,
            "multiples of 4",
        ),
        (dispatches("init: [1, 1, 1]", "{buffer: commands, draws: 1}", 1), Status.ERROR, "only for a draw"),
        (dispatches("init: [1, 0xffffffff, 1]", "commands", 1), Status.NOT_SUPPORTED, "WorkGroupCount[1]"),
    ],
    ids=["wrong", "unwritten", "short", "misaligned", "draws", "too_many"],
)
def test_indirect_dispatch_that_does_not_pass(check, text, status, message):
    check(text, status, message)


@pytest.mark.parametrize("suffix", [".amber", ".vk_shader_test"])
def test_scripts_cannot_hold_an_indirect_dispatch(write_case, suffix):
    case = casefiles.load(write_case(dispatches("init: [2, 3, 4]", "commands", 24)))
    with pytest.raises(NotSupported, match="indirect"):
        writer_for(suffix)(case)


def test_too_many_groups_from_a_shader_do_not_skip_the_case(run):
    outcome = run(dispatches("init: [1, 1, 1]", "commands", 1, before="c[1] = -1;"))
    assert (outcome.status, "what a shader wrote" in outcome.message) == (Status.ERROR, True)


POINTS = shader(
    "place",
    "layout(location = 0) in float x;",
    "layout(location = 0) flat out uint instance;",
    "void main() { gl_Position = vec4(x / 2 - 0.75, 0, 0, 1); gl_PointSize = 1;",
    "instance = gl_InstanceIndex; }",
) + shader(
    "paint",
    "layout(location = 0) flat in uint instance;",
    "layout(location = 0) out uint color;",
    "void main() { color = 1 + instance; }",
)


def points(commands, keys, expected):
    return f"""shaders:\n{POINTS}
buffers:
  xs: {{type: f32, init: [0, 1, 2, 3]}}
  order: {{type: u16, init: [4, 1, 9, 2]}}
  commands: {{type: i32, init: {commands}}}
  count: {{type: u32, init: [7, 1]}}
images:
  picture: {{format: R32_UINT, size: [4, 1], init: 0}}
steps:
  - draw: {{vertex: place, fragment: paint, color: picture, attributes: xs,
      state: {{topology: point_list}}, {keys}}}
  - expect: {{of: picture, equals: {expected}}}
"""


TWO = [[1, 1, 0, 0], [2, 2, 2, 3]]


@pytest.mark.parametrize(
    "text",
    [
        points([2, 3, 1, 0], "indirect: commands", [0, 3, 3, 0]),
        points(TWO, "indirect: commands", [1, 0, 5, 5]),
        points([[1, 1, 0, 0, 9], [1, 1, 3, 0, 9]], "indirect: {buffer: commands, stride: 20}", [1, 0, 0, 1]),
        points(TWO, "indirect: {buffer: commands, count_buffer: count}", [1, 0, 5, 5]),
        points(TWO, "indirect: {buffer: commands, count_buffer: count, count_offset: 4}", [1, 0, 0, 0]),
        points([2, 1, 0, -1, 0], "indices: order, indirect: commands", [1, 0, 0, 1]),
    ],
    ids=["one", "two", "stride", "counted_all", "counted_one", "indexed"],
)
def test_indirect_draw(check, text):
    check(text)


@pytest.mark.parametrize(
    ("commands", "keys", "message"),
    [
        ([5, 1, 0, 0], "indirect: commands", "reads 5 items"),
        ([3, 1, 0, -1, 0], "indices: order, indirect: commands", "names vertex 8"),
        ([1, 1, 0, 0], "indirect: commands, count: 1", "cannot go with indirect"),
    ],
)
def test_indirect_draw_is_checked_like_a_direct_one(check, commands, keys, message):
    check(points(commands, keys, 0), Status.ERROR, message)


MESH = "#extension GL_EXT_mesh_shader : require"
PAYLOAD = "taskPayloadSharedEXT uint payload"


def meshes(keys="mesh: mesh, groups: [2, 3]", size=1, vertices=3, read="", task=""):
    mesh = shader(
        "mesh",
        MESH,
        f"layout(local_size_x = {size}) in;",
        f"layout(triangles, max_vertices = {vertices}, max_primitives = 1) out;",
        "layout(binding = 0) buffer T { uint total; };",
        f"{PAYLOAD};" if read else "",
        f"void main() {{ atomicAdd(total, {read or 1}); SetMeshOutputsEXT(0, 0); }}",
    )
    sender = shader("task", MESH, task, "void main() { SET; EmitMeshTasksEXT(3, 1, 1); }") if task else ""
    return f"""shaders:\n{mesh}{sender}
buffers:
  total: {{type: u32, init: [0]}}
  commands: {{type: u32, init: [1, 2, 1, 4, 1, 1]}}
steps:
  - draw: {{{keys}, size: [1, 1], bind: {{0: total}}}}
  - expect: {{of: total, equals: 6}}
"""


WITH_TASK = "task: task, mesh: mesh, groups: 1"


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        (meshes(), Status.PASS, ""),
        (meshes("mesh: mesh, indirect: commands"), Status.PASS, ""),
        (
            meshes(WITH_TASK, read="payload", task=f"{PAYLOAD};").replace("SET;", "payload = 2;"),
            Status.PASS,
            "",
        ),
        (meshes(read="payload"), Status.ERROR, "no task shader sends one"),
        (
            meshes(WITH_TASK, read="payload", task=f"{PAYLOAD}[2];").replace("SET;", "payload[0] = 2;"),
            Status.ERROR,
            "payload has 8 bytes",
        ),
        (meshes("mesh: mesh"), Status.ERROR, "either 'groups' or 'indirect'"),
        (meshes("mesh: mesh, groups: 1, count: 3"), Status.ERROR, "cannot go with a mesh shader"),
        (meshes("mesh: mesh, groups: [65535, 65535]"), Status.NOT_SUPPORTED, "maxMeshWorkGroupTotalCount"),
    ],
    ids=["direct", "indirect", "task", "no_task", "other_payload", "no_groups", "count", "too_many"],
)
def test_mesh_draw(check, text, status, message):
    check(text, status, message)


def levels(image, *steps):
    add = shader(
        "add",
        "layout(binding = 0, r32ui) uniform uimage2DArray level;",
        "void main() { imageAtomicAdd(level, ivec3(gl_WorkGroupID), 100u); }",
    )
    lines = "".join(f"  - {step}\n" for step in steps)
    picture = f"{{format: R32_UINT, size: [8, 3], layers: 2, levels: 4, {image}}}"
    return f"shaders:\n{add}images:\n  picture: {picture}\nsteps:\n{lines}"


ADD = "dispatch: {groups: [4, 1, 2], bind: {0: {resource: picture, level: 1}}}"


@pytest.mark.parametrize(
    "text",
    [
        levels(
            "init: {0: 7, 1: x + 10 * z, 3: [1, 2]}",
            ADD,
            "expect: {of: picture, level: 1, equals: picture_level1 + 100}",
            "expect: {of: picture, level: 2, equals: 7}",
            "expect: {of: picture_level3, equals: [1, 2]}",
            "expect: {of: picture, equals: 7}",
        ),
        levels(
            "init: 7",
            ADD,
            "write: {to: picture, level: 1, type: u32, at: 2, values: [1]}",
            ADD,
            "expect: {of: picture, level: 1, equals: 101 if i == 2 else 207}",
        ),
        levels(
            "type: i32, init: {1: -1, 2: 5}",
            "expect: {of: picture, level: 2, equals: 5}",
            "clear: {image: picture, level: 2, color: [9, 0, 0, 0]}",
            ADD,
            "expect: {of: picture, level: 1, equals: 99}",
            "expect: {of: picture, level: 2, equals: 9}",
        ),
    ],
    ids=["init", "write", "clear"],
)
def test_mip_levels(check, text):
    check(text)


@pytest.mark.parametrize(
    ("image", "step", "status", "message"),
    [
        ("init: 7", "expect: {of: picture, level: 1, equals: 7}", Status.FAIL, "of picture_level1 differ"),
        ("init: 7", "expect: {of: picture, level: 4, equals: 7}", Status.ERROR, "3"),
        ("init: {4: 7}", "expect: {of: picture, equals: 7}", Status.ERROR, "3"),
        ("init: 7", "clear: picture_level1", Status.ERROR, "with 'level: 1'"),
    ],
)
def test_mip_levels_that_do_not_pass(check, image, step, status, message):
    check(levels(image, ADD, step), status, message)


def test_a_level_that_nothing_wrote_is_no_result(run):
    text = levels("init: {1: 0}", ADD, "expect: {of: picture, level: 2, not_equals: 0}")
    assert run(text).status == Status.FAIL


def test_levels_of_depth_and_stencil(check):
    check("""images:
  depth: {format: D32_SFLOAT_S8_UINT, size: [4, 4], levels: 3, init: {0: 0, 1: "(x / 4, y)[c]"}}
steps:
  - clear: {image: depth, level: 2, depth: 0.5, stencil: 3}
  - expect: {of: depth, level: 1, equals: "(x / 4, y)[c]"}
  - expect: {of: depth, level: 2, equals: [0.5, 3]}
""")


def sizes(expectation, keys="", init="0"):
    main = shader(
        "main",
        "#extension GL_KHR_shader_subgroup_basic : require",
        "layout(local_size_x = 128) in;",
        "layout(binding = 0) buffer S { uint sizes[]; };",
        "void main() { sizes[gl_LocalInvocationIndex] = gl_SubgroupSize; }",
    )
    return f"""shaders:\n{main}
buffers:
  sizes: {{type: u32, count: 128, init: {init}}}
steps:
  - dispatch: {{groups: 1, bind: {{0: sizes}}, {keys}}}
  - expect: {{of: sizes, {expectation}}}
"""


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        (sizes("equals: subgroup_size"), Status.PASS, ""),
        (sizes("equals: subgroup_size", "subgroup: {size: max}"), Status.PASS, ""),
        (sizes("at_least: 1, at_most: i, where: i >= subgroup_size"), Status.PASS, ""),
        (sizes("equals: 0, abs: subgroup_size"), Status.PASS, ""),
        (sizes("equals: subgroup_size + (i == 5)"), Status.FAIL, "1 of 128"),
        (sizes("equals: 1, where: subgroup_size == 0"), Status.ERROR, "false for every value"),
        (sizes("equals: subgroup_size", "subgroup: {varying: true}"), Status.ERROR, "may choose any"),
        (sizes("equals: 1", init="subgroup_size"), Status.ERROR, "only an expectation"),
    ],
    ids=["default", "asked_for", "mask", "tolerance", "wrong", "nothing_compared", "varying", "init"],
)
def test_subgroup_size(check, text, status, message):
    check(text, status, message)
