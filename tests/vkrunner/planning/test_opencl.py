import pytest

import spvasm
from vkrunner.model.outcome import Status


def case(source, dispatch, expected, more=""):
    return f"""shaders:
  main:
    opencl: |
      {source}
buffers:
  out: {{type: f32, count: {len(expected)}}}
{more}
steps:
  - dispatch: {{groups: [1], {dispatch}}}
  - expect: {{of: out, equals: {expected}}}
"""


SCALE = "kernel void scale(global float* out, uchar n, local int* l) { *out = *l = n; }"


@pytest.mark.parametrize(
    ("dispatch", "message"),
    [
        ("args: [out, 1]", "parameter l (local int*) of kernel scale is given no argument"),
        ("args: {out: out, l: {local: 4}}", "parameter n (uchar) of kernel scale is given no argument"),
        ("args: [out, 1, {local: 4}, 2]", "takes 3 arguments"),
        ("args: {outt: out}", "did you mean out?"),
        ("args: [1, out, {local: 4}]", "needs a buffer"),
        ("args: [out, out, {local: 4}]", "needs a number"),
        ("args: [out, 1, out]", "needs an amount of local memory"),
        ("args: [out, 256, {local: 4}]", "256 does not fit u8"),
        ("args: [out, 1.5, {local: 4}]", "1.5 does not fit u8"),
        ("args: [out, [1, 2], {local: 4}]", "takes 1 numbers, not 2"),
        ("entry: scal, args: [out]", "did you mean scale?"),
    ],
)
def test_wrong_arguments_are_errors_at_the_dispatch(run_text, dispatch, message):
    outcome = run_text(case(SCALE, dispatch, [1]))
    assert outcome.status == Status.ERROR
    assert "case.yaml:9" in outcome.message and message in outcome.message


def test_a_compile_error_points_into_the_case(run_text):
    outcome = run_text(case("kernel void k(global float* out) { *out = nope; }", "args: [out]", [1]))
    assert outcome.status == Status.ERROR and "case.yaml:4:49: unknown name nope" in outcome.message


def test_an_include_is_found_beside_the_case_and_errors_name_it(run_text):
    text = case('#include "k.h"', "args: [out]", [3])
    good = "kernel void k(global float* out) {\n*out = 3; }"
    assert run_text(text, files={"k.h": good}).status == Status.PASS
    assert "k.h:2:8: unknown name x" in run_text(text, files={"k.h": good.replace("= 3", "= x")}).message


def test_options_as_one_line_with_a_folder_beside_the_case(run_text):
    files = {"headers/k.h": "kernel void k(global float* out) { *out = A * B; }"}
    text = case("#include <k.h>", "args: [out], options: [-DA=2 -I headers, -D, B=3 + 1]", [7])
    assert run_text(text, files=files).status == Status.PASS


def test_a_required_workgroup_size(run_text):
    source = "kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k(global float* out) "
    source += "{ out[get_local_id(0)] = get_local_size(0); }"
    assert run_text(case(source, "args: [out]", [4] * 4)).status == Status.PASS
    assert (
        "requires a workgroup of (4, 1, 1)"
        in run_text(case(source, "block: [2], args: [out]", [4] * 4)).message
    )


def test_an_overrun_fails(run_text):
    outcome = run_text(case("kernel void k(global float2* out) { *out = 1; }", "args: [out]", [1]))
    assert outcome.status == Status.FAIL and "wrote outside 'out'" in outcome.message


@pytest.mark.parametrize(
    "loop",
    [
        "while (n--) step(out);",
        "for (;;) { step(out); if (!--n) return; }",
        "for (int i = 0; i < 10; i++) for (int j = 0; j < n / 10; j++) { step(out); barrier(0); }",
    ],
)
def test_a_loop_that_the_driver_cuts_short_is_reported(run_text, loop):
    source = "void step(volatile global float* out) { ++*out; } "
    source += f"kernel void k(global float* out, uint n) {{ *out = 0; {loop} }}"
    assert run_text(case(source, "args: [out, 60000]", [60000])).status == Status.PASS
    outcome = run_text(case(source, "args: [out, 70000]", [70000]))
    assert outcome.status == Status.PASS or "cut a loop short" in outcome.message


@pytest.mark.parametrize(
    ("type", "shape", "place", "sizes"),
    [
        ("image1d_t", "size: [4]", "2.0f", ["get_image_width(i)", 4, 1.5]),
        ("image1d_array_t", "size: [4], layers: 3", "(float2)(2, 1)", ["get_image_array_size(i)", 3, 5.5]),
        (
            "image2d_array_t",
            "size: [4, 2], layers: 3",
            "(float4)(2, 1, 2, 0)",
            ["get_image_height(i)", 2, 19.5],
        ),
        ("image3d_t", "size: [4, 2, 4]", "(float4)(2, 1, 1, 0)", ["get_image_dim(i).z", 4, 7.5]),
    ],
)
def test_linear_filtering_at_unnormalized_coordinates(run_text, type, shape, place, sizes):
    query, *expected = sizes
    read = f"read_imagef(i, CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR, {place}).x"
    source = f"kernel void k(global float* out, {type} i) {{ out[0] = {query}; out[1] = {read}; }}"
    outcome = run_text(
        case(
            source,
            "args: [out, image]",
            expected,
            f"images: {{image: {{format: R16_SFLOAT, {shape}, init: i}}}}",
        )
    )
    assert outcome.status == Status.PASS, outcome.message


def test_a_script_may_use_clspvs_bindings_and_ids(run_text):
    script = """#!amber
SHADER compute s OPENCL-C
kernel void k(int add, global int* out, local int* l) {
  l[get_local_id(0)] = get_global_id(0) + add;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_local_id(0)] = l[2 - get_local_id(0)];
}
END
BUFFER out DATA_TYPE int32 SIZE 3 FILL 0
BUFFER values DATA_TYPE int32 DATA 10 END
PIPELINE compute p
  ATTACH s ENTRY_POINT k SPECIALIZE 0 AS uint32 3 SPECIALIZE 3 AS uint32 3 SPECIALIZE 5 AS uint32 100
  BIND BUFFER out AS storage DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER values AS storage DESCRIPTOR_SET 0 BINDING 1
END
RUN p 1 1 1
EXPECT out IDX 0 EQ 112 111 110
"""
    outcome = run_text(script, ".amber")
    assert outcome.status == Status.PASS, outcome.message


@pytest.mark.parametrize(
    ("format", "low", "high"), [("R8", -128, 127), ("R16", -32768, 32767), ("R32", -70000, 70000)]
)
def test_integer_image_writes_saturate(run_text, format, low, high):
    outcome = run_text(f"""shaders:
  main:
    opencl: |
      kernel void k(write_only image1d_t s, write_only image1d_t u, int big) {{
        write_imagei(s, 0, -big); write_imagei(s, 1, big); write_imagei(s, 2, -5);
        write_imageui(u, 0, big); write_imageui(u, 1, 200); }}
images:
  s: {{format: {format}_SINT, size: [3]}}
  u: {{format: {format}_UINT, size: [2]}}
steps:
  - dispatch: {{groups: [1], args: [s, u, 70000]}}
  - expect: {{of: s, equals: [{low}, {high}, -5]}}
  - expect: {{of: u, equals: [{min(2 * high + 1, 70000)}, 200]}}
""")
    assert outcome.status == Status.PASS, outcome.message


def test_a_read_write_image(run_text, executor):
    source = "kernel void k(global float* out, read_write image1d_t i) { "
    source += "write_imagef(i, 0, read_imagef(i, 1) + 1); "
    source += "atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item); "
    source += "*out = read_imagef(i, 0).x; }"
    images = "images: {image: {format: R32_SFLOAT, size: [2], init: [0, 4]}}"
    outcome = run_text(case(source, "args: [out, image]", [5], images))
    can_read = "shaderStorageImageReadWithoutFormat" in executor.offer.supported
    assert outcome.status == Status.PASS or (not can_read and outcome.status == Status.NOT_SUPPORTED), (
        outcome.message
    )


def test_float_controls_are_those_of_the_device(run_text, executor):
    outcome = run_text(
        case("kernel void k(global float* out, float x) { *out = x * x; }", "args: [out, 3]", [9])
    )
    modes = spvasm.reflect(outcome.modules["main"]).entry_points[0].modes
    for mode in ("RoundingModeRTE", "SignedZeroInfNanPreserve"):
        assert (32 in modes.get(mode, ())) == (f"shader{mode}Float32" in executor.offer.supported)


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("void put(float* p) { *p = 1; }", "put(out);"),
        ("int read(atomic_int* p) { return atomic_load(p); }", ""),
        ("bool is(float* p, global float* q) { return p == q || (global float*)p; }", ""),
        ("global int counter = 1;", ""),
        ("", "generic float* p = out;"),
        ("", "*to_global(out) = 1;"),
        ("", "void (^block)(void) = ^{ *out = 1; };"),
        ("kernel void j(read_only pipe int p) {}", ""),
    ],
)
def test_what_spvasm_lacks_of_opencl_2_is_not_the_cases_fault(run_text, before, body):
    source = f"{before} kernel void k(global float* out) {{ {body} }}"
    outcome = run_text(case(source, "args: [out], options: -cl-std=CL2.0", [1]))
    assert outcome.status == Status.NOT_SUPPORTED and "spvasm" in outcome.message
    assert run_text(case(source, "args: [out]", [1])).status == Status.ERROR


@pytest.mark.parametrize(
    ("options", "value", "status"),
    [
        ("-cl-std=CL3.0", "__OPENCL_C_VERSION__ * __opencl_c_subgroups", Status.PASS),
        ("-spv-version=1.0", "300", Status.PASS),
        ("-cl-std=CL2.0", "misspelt", Status.ERROR),
        ("-cl-std=CLC++", "300", Status.NOT_SUPPORTED),
        ("-arch=spir64", "300", Status.NOT_SUPPORTED),
    ],
)
def test_options_that_choose_a_language(run_text, options, value, status):
    source = f"kernel void k(global float* out) {{ *out = {value}; }}"
    assert run_text(case(source, f"args: [out], options: {options}", [300])).status == status


PRINTED = {
    r'"%d %u %x|%5d|%-5d|%+03d|%#o %%", -n, -n, 255, n, n, n, 8': "-7 4294967289 ff|    7|7    |+07|010 %",
    r'"%f %.2e %8.3g %a", 1.5f * n, 1234.5f, 0.1f, 0.5f': "10.500000 1.23e+03      0.1 0x1p-1",
    r'"%s|%5s|%-4.2s|%c%c", "100%", "ab", "xyz", 104, 98 + n': "100%|   ab|xy  |hi",
    r'"%2.2v4hlf %#v2hhx %v3hd", (float4)(1, 2, 3, n), (uchar2)(250, n), (short3)(-n)': (
        "1.00,2.00,3.00,7.00 0xfa,0x7 -7,-7,-7"
    ),
    r'"%v8hld", (int8)(n)': "7,7,7,7,7,7,7,7",
    r'"%hhd %hu %lu %zu %ul", 249 + n - 1, -n, sizeof(int), get_global_id(0), n': "-1 65529 4 0 7l",
    r"greeting, (half)n": "7.0 µs",
}


PRINTED_WIDE = {
    '"%ld %lx", -((long)n << 40), (ulong)-n': "-7696581394432 fffffffffffffff9",
    '"%.17g %v2lf", (double)n * 0.1, (double2)n': "0.70000000000000007 7.000000,7.000000",
}


@pytest.mark.parametrize("printed", [PRINTED, PRINTED_WIDE], ids=["32", "64"])
def test_printf_prints_as_in_opencl(run_text, printed):
    calls = " ".join(f"*out += printf({arguments});" for arguments in printed)
    source = 'constant char greeting[] = "%.1f µs"; '
    source += f"kernel void k(global float* out, int n) {{ *out = 1; {calls} }}"
    outcome = run_text(case(source, "args: [out, 7]", [1]))
    if outcome.status == Status.NOT_SUPPORTED and printed is PRINTED_WIDE:
        pytest.skip(outcome.message)
    assert (outcome.status, list(outcome.log)) == (Status.PASS, list(printed.values())), outcome.message
