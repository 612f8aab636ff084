"""Kernels with undefined behaviour, and defined ones that look alike, on a driver and on the reference."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from vkrunner import casefiles
from vkrunner.execute import Executor
from vkrunner.model.outcome import Status
from vkrunner.model.settings import Behaviour, Settings
from vkrunner.model.steps import Capture

BODY_LINE = 8  # in the case
COPY = "event_t e = async_work_group_copy(tile, out + 4, 4, 0);"
CASE = """shaders:
  main:
    opencl: |
      typedef struct {{ char tag; int value; }} Padded; typedef struct {{ int a[2]; int b; }} Nested;
      void put(global int* p, int i) {{ p[i] = 1; }}
      kernel void k(global int* out, global uchar* bytes, local int* tile, int n) {{
        int id = get_local_id(0); if (id == 0) out[0] = 1;
        {body}
      }}
buffers:
  out: {{type: i32, count: 8, init: 0}}
  bytes: {{type: u8, count: 6, init: 0}}
steps:
  - dispatch: {{groups: [1], block: [{block}], args: [out, bytes, {{local: 16}}, {n}]}}
  - expect: {{of: out, equals: {expected}}}
"""


def case(body, n=0, block=1, results=()):
    """`results` are expected from `out[1]` on."""
    return CASE.format(body=body, n=n, block=block, expected=[1, *results, *[0] * 7][:8])


@pytest.mark.parametrize(
    ("body", "inside", "outside", "place"),
    [
        ("out[n] = 0;", 7, [8, 5000, -1, 1 << 30], "outside 'out'"),
        ("if (n) out[0x40000000] = 1;", 0, [1], "outside 'out'"),
        ("((global int4*)out)[n] = 0;", 1, [2, 1 << 28, (1 << 30) + 1], "outside 'out'"),
        ("vstore2((int2)0, 0, out + n);", 6, [7], "outside 'out'"),
        ("global int* p = out + n; *p = 0;", 7, [(1 << 30) + 1], "outside 'out'"),
        ("bytes[n] = 1;", 5, [6, 7, -1], "outside 'bytes'"),
        ("atomic_add(out + n, 0);", 7, [8, 1 << 20], "outside 'out'"),
        ("tile[n] = 1;", 3, [4, 100000], "outside 'tile'"),
        ("local short own[3]; own[n] = 1;", 2, [3], "outside 'own'"),
        ("int a[4]; a[n] = 1;", 3, [4, -1, 1 << 24], "outside 'a'"),
        (
            "int a[2], b[2]; int* p = id ? b : a; p[n] = 1;",
            1,
            [2, 3, 1 << 17, (1 << 17) + 2],
            "outside 'a' or 'b'",
        ),
        ("(id ? (global int*)bytes : out)[n] = 0;", 7, [8, 1 << 28], "outside 'bytes' or 'out'"),
        ("int grid[2][3]; grid[0][n] = 1;", 2, [3], "outside an array in 'grid'"),
        ("((global Nested*)out)[1].a[n] = 0;", 1, [2], "outside an array in 'out'"),
        ("global int* p = 0; if (n) *p = 1;", 0, [1], "through a null or unset pointer"),
    ],
)
def test_a_store_outside_its_object_fails_at_any_distance(
    run_text, executor, reference, on_reference, body, inside, outside, place
):
    for device in (executor, reference):
        outcome = run_text(case(body, inside), executor=device)
        assert outcome.status == Status.PASS, outcome.message
    for n in outside:
        outcome = run_text(case(body, n), executor=reference)
        assert outcome.undefined and f"case.yaml:{BODY_LINE}:" in outcome.message
        if not on_reference:
            outcome = run_text(case(body, n))
            assert outcome.status == Status.FAIL and f"the kernel wrote {place}" in outcome.message


def test_a_long_index_does_not_wrap(run_text, reference, on_reference):
    text = case("out[((long)n << 32) + 1] = 0;", 1)
    assert run_text(text, executor=reference).undefined
    if not on_reference:
        assert run_text(text).status in (Status.FAIL, Status.NOT_SUPPORTED)


@pytest.mark.parametrize(
    ("body", "block", "says"),
    [
        ("int x; out[1] = x;", 1, "'x' is read before it is set"),
        ("for (int i = 0; i < 2; i++) { int x; if (!i) x = 1; out[1] = x; }", 1, "undefined value"),
        ("for (int i = 0; i < 2; i++) { int a[2]; if (!i) a[n] = 1; out[1] = a[n]; }", 1, "undefined value"),
        ("char a[4]; a[n] = 1; out[1] = a[1];", 1, "undefined value"),
        ("Padded p; p.value = 1; *(global Padded*)(out + 2) = p;", 1, "undefined value"),
        ("local Padded p; out[1] = p.tag;", 1, "undefined value"),
        ("out[1] = bytes[n + 6];", 1, "out of bounds"),
        ("out[1] = 1 / n;", 1, "division by zero"),
        ("out[1] = INT_MIN / (n - 1);", 1, "overflows"),
        ("out[1] = clamp(n, 2, 1);", 1, "bounds are crossed"),
        ("out[1] = 1e20f + n;", 1, "int32, which cannot hold it"),
        ("out[1] = *(global int*)(bytes + n + 1);", 1, "not a multiple of 4"),
        ("*(global int4*)(out + 1) = 0;", 1, "not a multiple of 16"),
        ("int grid[2][2] = {0}; out[1] = grid[0][n + 2];", 1, "outside an array in 'grid'"),
        (f"{COPY} out[1] = 1;", 1, "without waiting"),
        (f"{COPY} tile[id] = 1; wait_group_events(1, &e);", 4, "data race"),
        (f"if (id) {{ {COPY} }}", 2, "barrier"),
        ("bytes[1] = id;", 2, "data race"),
        ("tile[id] = id; barrier(CLK_GLOBAL_MEM_FENCE); out[id + 1] = tile[1 - id];", 2, "data race"),
        ("tile[id] = id; barrier(n); out[id + 1] = tile[1 - id];", 2, "data race"),
        ("tile[id] = id; mem_fence(CLK_LOCAL_MEM_FENCE); out[id + 1] = tile[1 - id];", 2, "data race"),
        ("if (id) out[1] = work_group_reduce_add(1);", 2, "barrier"),
        ("float x; out[1] = as_int(sin(x));", 1, "undefined value"),
    ],
)
def test_the_reference_sees_the_fault_on_its_line(run_text, reference, body, block, says):
    outcome = run_text(case(body, block=block), executor=reference)
    assert outcome.undefined and says in outcome.message
    assert f"case.yaml:{BODY_LINE}:" in outcome.message


def test_a_fault_is_charged_to_its_own_line(run_text, reference):
    assert "case.yaml:5:" in run_text(case("put(out, 8);"), executor=reference).message
    several_lines = case("out[1] = out[2]\n          + out[8]\n          + out[3];")
    assert f"case.yaml:{BODY_LINE + 1}:" in run_text(several_lines, executor=reference).message
    included = run_text(case('#include "k.h"'), files={"k.h": "\n\nout[9] = 1;"}, executor=reference)
    assert "k.h:3:" in included.message


@pytest.mark.parametrize(
    ("body", "block", "results"),
    [
        ("out[1] = 1 << n + 33; out[2] = (n - 7) % 4;", 1, [2, -3]),
        ("out[1] = ((int2)(6, 1) / (int2)(3, n)).x;", 1, [2]),
        (
            "out[1] = convert_int_sat(1e20f + n); out[2] = isnan(sqrt(n - 1.0f) + exp(NAN + n));",
            1,
            [2**31 - 1, 1],
        ),
        (
            "Padded p; p.tag = 5; p.value = 6; Padded q = p; ((global Padded*)out)[1] = q; out[2] &= 255;",
            1,
            [0, 5, 6],
        ),
        (
            "local Padded p; p.tag = 5; p.value = 6; ((global Padded*)out)[1] = p; out[2] &= 255;",
            1,
            [0, 5, 6],
        ),
        ("struct { char a, b; int c; } s, t; s.a = 3; t = s; out[1] = t.a;", 1, [3]),
        (f"{COPY} wait_group_events(1, &e); out[id + 1] = tile[id] + 1;", 3, [1, 1, 1]),
        ("int a[4] = {1, 2, 3, 4}; out[1] = ((int4*)a)->w; out[2] = vload2(0, a + 1).y;", 1, [4, 3]),
        ("int3 v = 4; vstore2(v.hi, 1, out); out[3] = 0;", 1, [0, 4]),
        ("bytes[id] = id; out[id + 1] = bytes[id];", 6, [0, 1, 2, 3, 4, 5]),
        ("local char c[4]; c[id] = id; barrier(CLK_LOCAL_MEM_FENCE); out[id + 1] = c[2 - id];", 3, [2, 1, 0]),
        (
            "local struct { int count; char c[4]; } s; s.c[id] = 7; out[id + 2] = s.c[id]; "
            "if (!id) s.count = 0; barrier(n + 1); atomic_inc(&s.count); "
            "barrier(1); if (!id) out[1] = s.count;",
            3,
            [3, 7, 7, 7],
        ),
        ("int a[2] = {1, 2}; int* end = &a[2]; out[1] = end[-1]; out[2] = (a - 5)[n + 5];", 1, [2, 1]),
        ("int grid[2][2] = {1, 2, 3, 4}; out[1] = (&grid[0][0])[n + 3];", 1, [4]),
        ("typedef struct { int n, rest[1]; } List; ((global List*)out)->rest[n + 2] = 9;", 1, [0, 0, 9]),
    ],
)
def test_what_opencl_defines_raises_no_alarm(run_text, executor, reference, body, block, results):
    for device in (executor, reference):
        outcome = run_text(case(body, block=block, results=results), executor=device)
        assert outcome.status == Status.PASS, outcome.message


def test_the_reference_bounds_the_results_of_the_library_closely(write_case):
    exact = ["log(x)", "pow(x, 2.5f)", "atan(x)", "asinh(x)", "tgamma(x)", "fabs(floor(x * INFINITY))"]
    inexact = ["fabs(-1 / x)", "exp(1 / x)", "hypot(x, 2)", "floor(1 / x) + 1"]
    stores = " ".join(f"out[{n}] = as_int({each});" for n, each in enumerate(exact + inexact))
    text = case(f"float x = 1.7f + n; {stores}").replace("count: 8", "count: 10").partition("  - expect")[0]
    loaded = casefiles.load(write_case(text + "  - expect: {of: out, equals: 0}"))
    capture = Capture(loaded.where, "out")
    with closing(Executor(Settings(icd="reference", behaviour=Behaviour(bounds=True)))) as executor:
        latitude = executor.run(replace(loaded, steps=(loaded.steps[0], capture))).latitudes["out"]
    ulps = latitude.high.view(np.int32) - latitude.low.view(np.int32)
    assert np.flatnonzero(latitude.chosen).tolist() == []
    assert not ulps[: len(exact)].any() and 0 < ulps.max() < 20


@pytest.mark.parametrize(
    ("mode", "x", "undefined"), [("NONE", 1, False), ("NONE", 2, True), ("CLAMP", 2, False)]
)
def test_a_read_outside_an_image_needs_an_address_mode(run_text, reference, mode, x, undefined):
    text = case(f"out[1] = read_imagei(image, CLK_ADDRESS_{mode} | CLK_FILTER_NEAREST, n).x;", x)
    text = text.replace("int n)", "int n, image1d_t image)").replace(f", {x}]}}", f", {x}, image]}}")
    outcome = run_text(text + "images: {image: {format: R32_SINT, size: [2], init: 0}}", executor=reference)
    assert (outcome.undefined, outcome.status == Status.PASS) == (undefined, not undefined), outcome.message
