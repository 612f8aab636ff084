import json

import pytest

from vkrunner.backends.vulkan.device import LogicalDevice

HEADER = """#version 450
layout(binding = 0) buffer A { uint a[]; };
layout(binding = 1) buffer B { uint b[]; };
uint id = gl_GlobalInvocationID.x;
"""


def case(body, steps, buffers="a: {type: u32, count: 4, init: i}, b: {type: u32, count: 4}", header=HEADER):
    source = json.dumps(f"{header}\nvoid main() {{ {body} }}")
    return f"shaders: {{main: {{glsl: {source}}}}}\nbuffers: {{{buffers}}}\nsteps: [{steps}]"


def dispatch(groups=4, more="bind: {0: a, 1: b}"):
    return f"dispatch: {{groups: [{groups}], {more}}}"


def assert_passes(outcome):
    assert (outcome.status, outcome.message) == ("Pass", "")


def test_steps_see_what_earlier_ones_wrote(run):
    steps = f"""{dispatch()}, {dispatch(more="bind: {0: b, 1: a}")}, expect: {{of: a, equals: i + 2}},
        write: {{to: a, at: 1, values: [10]}}, {dispatch()}, expect: {{of: b, equals: [3, 11, 5, 6]}},
        copy: {{from: b, to: a}}, {dispatch()}, expect: {{of: b, equals: [4, 12, 6, 7]}}"""
    outcome = run(case("b[id] = a[id] + 1;", steps))
    assert_passes(outcome)
    assert len(outcome.gpu_seconds) == 4
    assert all(0 <= seconds < 60 for seconds in outcome.gpu_seconds)


def test_more_dispatches_than_one_submission_holds(run):
    steps = f"repeat: {{count: 1100, steps: [{dispatch()}]}}, expect: {{of: a, equals: i + 1100}}"
    assert_passes(run(case("a[id]++;", steps)))


def test_a_buffer_larger_than_a_block_of_memory(run):
    buffers = "a: {type: u32, count: 3000000, init: i}, b: {type: u32, count: 4}"
    assert_passes(
        run(case("b[id] = a[2999996 + id];", dispatch() + ", expect: {of: b, equals: 2999996 + i}", buffers))
    )


@pytest.mark.parametrize(
    "body", ["b[id] = a[id];", "b[id] = id < 4 ? id : 0;", "if (id < 4) b[id] = id; else b[900] = 0;"]
)
def test_a_write_past_the_end_fails(run, body):
    outcome = run(case(body, dispatch(5) + ", expect: {of: b, equals: i}"))
    assert outcome.status == "Fail"
    assert f"wrote past the end of 'b': at byte {3600 if '900' in body else 16}" in outcome.message


@pytest.mark.parametrize(("count", "limit"), [(4, "it has 16"), (2000, "its bound range ends at 16")])
@pytest.mark.parametrize("groups", [4, 5])
def test_a_write_past_a_stated_size_fails(run, count, limit, groups):
    buffers = f"a: {{type: u32, count: 4, init: i}}, b: {{type: u32, count: {count}}}"
    steps = dispatch(groups, "bind: {1: {resource: b, size: 16}}") + ", expect: {of: b, count: 4, equals: i}"
    outcome = run(case("b[id] = id;", steps, buffers))
    assert outcome.status == ("Pass" if groups == 4 else "Fail")
    assert (f"at byte 16, and {limit}" in outcome.message) == (groups == 5)


def test_two_ranges_of_one_buffer_are_both_written(run):
    bind = "bind: {0: {resource: b, size: 256}, 1: {resource: b, offset: 256, size: 256}}"
    steps = dispatch(64, bind) + ", expect: {of: b, count: 128, equals: i}"
    assert_passes(run(case("a[id] = id; b[id] = 64 + id;", steps, "b: {type: u32, count: 130}")))


def test_a_write_past_a_texel_buffer_fails(run):
    header = "#version 450\nlayout(binding = 1, r32ui) uniform uimageBuffer b;"
    steps = dispatch(5, "bind: {1: b}") + ", expect: {of: b, equals: 1}"
    body = "imageStore(b, int(gl_WorkGroupID.x), uvec4(1));"
    outcome = run(case(body, steps, "b: {format: R32_UINT, count: 4}", header))
    assert "wrote past the end of 'b': at byte 16" in outcome.message


def test_an_overrun_is_remembered_through_later_uploads(run):
    steps = f"{dispatch(5)}, write: {{to: b, values: 0}}, {dispatch()}, expect: {{of: b, equals: i}}"
    assert "wrote past the end of 'b'" in run(case("b[id] = id;", steps)).message


def test_a_shader_that_asks_sees_the_true_length(run):
    assert_passes(run(case("b[id] = a.length() + b.length();", dispatch() + ", expect: {of: b, equals: 8}")))


@pytest.mark.parametrize(("relation", "status"), [("<", "Pass"), ("<=", "Fail")])
def test_an_overrun_is_caught_where_the_shader_asks_the_length(run, relation, status):
    header = "#version 450\nlayout(binding = 1) buffer B { uint first; uint b[]; };"
    body = f"first = 3; for (int k = 0; k {relation} b.length(); k++) b[k] = b.length();"
    steps = dispatch(1, "bind: {1: b}") + ", expect: {of: b, equals: 3}"
    outcome = run(case(body, steps, "b: {type: u32, count: 4}", header))
    assert (outcome.status, "past the end of 'b': at byte 16" in outcome.message) == (
        status,
        status == "Fail",
    )


def test_a_case_never_sees_the_memory_of_the_one_before(run):
    assert_passes(run(case("b[id] = a[id];", dispatch() + ", expect: {of: b, equals: i}")))
    outcome = run(case("if (id > 9) b[id] = a[id];", dispatch() + ", expect: {of: b, equals: i}"))
    assert outcome.status == "Fail"
    assert outcome.buffers["a"].view("u4").tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "placement", ["offset: 256", "dynamic_offset: 256", "offset: 128, dynamic_offset: 128, size: 16"]
)
def test_offsets(run, placement):
    buffers = "a: {type: u32, count: 68, init: i}, b: {type: u32, count: 4}"
    steps = (
        dispatch(more=f"bind: {{0: {{resource: a, {placement}}}, 1: b}}")
        + ", expect: {of: b, equals: 64 + i}"
    )
    outcome = run(case("b[id] = a[id];", steps, buffers))
    assert outcome.status == "Pass" or ("128" in placement and "OffsetAlignment" in outcome.message)


def test_uniforms_arrays_sets_and_constants(run):
    header = """#version 450
        layout(set = 2, binding = 3) uniform U { uint value; } u[2];
        layout(binding = 1) buffer B { uint b[]; };
        layout(push_constant) uniform P { uint first, second; };
        layout(constant_id = 5) const int shift = 0;
        layout(constant_id = 6) const bool on = false;"""
    buffers = "x: {type: u32, init: [1]}, y: {type: u32, init: [20]}, b: {type: u32, count: 2}"
    more = (
        "bind: {2.3: [x, y], 1: b}, push: {type: u32, values: [300, 4000]}, specialization: {5: -1, 6: true}"
    )
    body = "b[0] = u[0].value + u[1].value + first + second; b[1] = on ? 8 + shift : 0;"
    assert_passes(
        run(case(body, dispatch(1, more) + ", expect: {of: b, equals: [4321, 7]}", buffers, header))
    )


def test_texel_buffers(run):
    header = """#version 450
        layout(binding = 0) uniform usamplerBuffer a;
        layout(binding = 1, r32ui) uniform uimageBuffer b;"""
    buffers = "a: {format: R8G8B8A8_UINT, count: 4, init: i}, b: {format: R32_UINT, count: 4}"
    body = "int x = int(gl_GlobalInvocationID.x); imageStore(b, x, texelFetch(a, x).gggg);"
    assert_passes(run(case(body, dispatch() + ", expect: {of: b, equals: 4 * i + 1}", buffers, header)))


def test_device_addresses(run):
    header = """#version 450
        #extension GL_EXT_buffer_reference : require
        layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
        layout(binding = 0) buffer A { Words target; };"""
    buffers = "a: {type: u64, init: [device_address(b) + 4]}, b: {type: u32, count: 4, init: 0}"
    steps = dispatch(3, "bind: {0: a}") + ", expect: {of: b, equals: [0, 5, 5, 5]}"
    assert_passes(run(case("target.at[gl_GlobalInvocationID.x] = 5;", steps, buffers, header)))


def test_every_object_is_destroyed(run, monkeypatch):
    devices, end_case = [], LogicalDevice.end_case

    def counting(device):
        devices.append((device, len(device._objects)))
        end_case(device)

    monkeypatch.setattr(LogicalDevice, "end_case", counting)
    run(case("b[id] = a[id];", dispatch() + ", expect: {of: b, equals: 0}"))
    ((device, alive_during),) = devices
    assert alive_during > 5
    assert (device._objects, device._shared, device.memory._spent) == ([], {}, [])


@pytest.mark.parametrize(
    ("bind", "expected"), [("0: a, 1: b", [0, 1]), ("1: b", [1]), ("0: [a, a], 1: b", [1])]
)
def test_an_unused_binding_is_in_the_layout_if_it_can_be_filled(run, monkeypatch, bind, expected):
    layouts, create = [], LogicalDevice.create

    def noting(device, kind, info):
        layouts.extend(info.get("pBindings", ()))
        return create(device, kind, info)

    monkeypatch.setattr(LogicalDevice, "create", noting)
    assert_passes(
        run(case("b[id] = id;", dispatch(more=f"bind: {{{bind}}}") + ", expect: {of: b, equals: i}"))
    )
    assert [row[0] for row in layouts] == expected


STORE_AT = "#version 450\nlayout(binding = 0) buffer B { uint b[]; };\nvoid main() { b[INDEX] = 7; }\n"
AMBER = f"""SHADER compute main GLSL\n{STORE_AT}END
BUFFER b DATA_TYPE uint32 SIZE 8 FILL 0
PIPELINE compute p
  ATTACH main
  BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0 RANGE
END
RUN p 1 1 1
"""


@pytest.mark.parametrize(
    ("suffix", "script", "words"),
    [
        (".amber", AMBER.replace("RANGE", ""), 8),
        (".amber", AMBER.replace("RANGE", "DESCRIPTOR_RANGE 16"), 4),
        (".shader_test", f"[compute shader]\n{STORE_AT}[test]\nssbo 0 32\ncompute 1 1 1\n", 8),
    ],
    ids=["a whole buffer", "a range", "VkScript"],
)
def test_a_script_that_writes_past_its_buffer_fails(run, suffix, script, words):
    assert_passes(run(script.replace("INDEX", str(words - 1)), suffix))
    assert "wrote past the end of " in run(script.replace("INDEX", str(words)), suffix).message


def test_failed_checks_keep_their_values_only_up_to_a_limit(run, monkeypatch):
    monkeypatch.setattr("vkrunner.execute.walk._EVIDENCE_BYTES", 64)
    outcome = run(case("b[id] = id;", dispatch() + ", expect: {of: b, equals: 9}" * 4))
    assert [mismatch.actual is not None for mismatch in outcome.mismatches] == [True, True, False, False]
