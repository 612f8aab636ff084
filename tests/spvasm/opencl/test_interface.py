import subprocess
import sys

import pytest

import spvasm
from spvasm import opencl

SOURCE = """kernel void first(global int* a, float f, local float4* l, constant float* b, uchar c, int2 v) {
    l[c] = f + *b; *a = l[0].x + v.y + get_work_dim(); }
kernel __attribute__((reqd_work_group_size(4, 2, 1))) void second(global int* a) { *a = N; }"""


def places(kernel):
    return [
        (parameter.slot, parameter.offset) for parameter in kernel.parameters if parameter.kind != "local"
    ]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], [((0, 0), 0), ((0, 2), 0), ((0, 1), 0), ((0, 2), 4), ((0, 2), 8)]),
        (["-cluster-pod-kernel-args=0"], [((0, binding), 0) for binding in range(5)]),
        (["-pod-pushconstant"], [((0, 0), 0), (None, 0), ((0, 1), 0), (None, 4), (None, 8)]),
    ],
)
def test_arguments_are_placed_as_by_clspv(options, expected):
    compiled = opencl.compile(SOURCE, "first", options=["-D", "N=1", *options])
    kernel = compiled.kernels["first"]
    assert places(kernel) == expected
    assert (kernel.parameters[2].spec_ids, kernel.work_dim_id) == ((3,), 4)
    (entry,) = spvasm.reflect(compiled.binary, {0: 8, 3: 5}).entry_points
    assert {(each.set, each.binding) for each in entry.descriptors} == {slot for slot, _ in expected if slot}
    assert (entry.local_size, entry.workgroup_memory) == ((8, 1, 1), 80)


def test_a_module_of_several_kernels():
    compiled = opencl.compile(SOURCE, options=["-DN", "-distinct-kernel-descriptor-sets"])
    assert [entry.name for entry in spvasm.reflect(compiled.binary).entry_points] == ["first", "second"]
    assert places(compiled.kernels["second"]) == [((1, 0), 0)]
    alone = opencl.compile(SOURCE, "second", defines={"N": "1"}, target_env="vulkan1.0").binary
    assert (spvasm.reflect(alone).version, spvasm.reflect(alone).entry_points[0].local_size) == (
        (1, 0),
        (4, 2, 1),
    )


@pytest.mark.parametrize(
    ("options", "target_env", "version"),
    [
        ([], None, (1, 3)),
        ([], "vulkan1.2", (1, 5)),
        (["-spv-version=1.0"], None, (1, 0)),
        (["--spv-version 1.6"], "vulkan1.1", (1, 6)),
    ],
)
def test_the_version_of_spirv(options, target_env, version):
    compiled = opencl.compile(SOURCE, options=["-DN", *options], target_env=target_env)
    assert spvasm.reflect(compiled.binary).version == version


def test_each_kernel_lists_only_its_own_push_constants():
    source = "kernel void a(global int* o, int x) { *o = x; } kernel void b(global int* o, int y) { *o = y; }"
    listing = spvasm.disassemble(
        opencl.compile(source, options=["-pod-pushconstant -spv-version=1.4"]).binary
    )
    assert [line.count("%values") for line in listing.splitlines() if "OpEntryPoint" in line] == [1, 1]


def test_options_that_only_tune_clspv_change_nothing():
    tuning = "-hack-scf --hack-undef=0 -no-dra -O3 -Wall -max-ubo-size 4096 -no-8bit-storage=ssbo -arch=spir"
    assert (
        opencl.compile(SOURCE, options=["-DN", tuning]).binary
        == opencl.compile(SOURCE, options=["-DN"]).binary
    )


def test_rounding_without_a_device_is_declared_on_request():
    for options, expected in ([], None), (["-rounding-mode-rte=32,64"], (32,)):
        (entry,) = spvasm.reflect(
            opencl.compile(SOURCE, "first", options=["-DN", *options]).binary
        ).entry_points
        assert entry.modes.get("RoundingModeRTE") == expected


def test_small_types_and_wide_constants_need_no_capability():
    source = """kernel void k(global char* c, global half* h, uint u, short s) {
        *c = s + (1L << 40 >> 39) + u * 2654435761 + u % 4294967291 + ((int)u == -2147483648); *h = 1; }"""
    assert spvasm.reflect(opencl.compile(source).binary).capabilities == {"Shader"}


def test_builtins_in_conditions_need_no_branch():
    source = """kernel void k(global float* f, global int* i) { float x = *f;
        *i = convert_int_sat_rtp(fabs(x) > 1 && isfinite(x) ? fmin(x, 9) / x : floor(x));
        *f = convert_float_rtz(*i); }"""
    assert "OpBranch" not in spvasm.disassemble(opencl.compile(source).binary)


def test_a_query_before_a_read_declares_the_image_once():
    source = (
        "kernel void k(image2d_t i, global int* o) { *o = get_image_width(i) + read_imagei(i, (int2)0).x; }"
    )
    descriptors = spvasm.reflect(opencl.compile(source).binary).descriptors
    assert [each.image.sampled_type.kind for each in descriptors if each.image] == ["int"]


def test_the_command(tmp_path):
    (tmp_path / "k.cl").write_text('#include "n.h"\n' + SOURCE)
    (tmp_path / "n.h").write_text("#define N VALUE\n")
    command = [sys.executable, "-m", "spvasm", "cl", str(tmp_path / "k.cl"), "-o", str(tmp_path / "k.spv")]
    done = subprocess.run(
        [*command, "-DVALUE=2", "--options=-pod-ubo", "--target-env", "spv1.4"],
        capture_output=True,
        text=True,
    )
    assert spvasm.reflect((tmp_path / "k.spv").read_bytes()).version == (1, 4)
    assert "float f: uniform buffer, set 0 binding 2, 4 bytes at offset 0" in done.stdout + done.stderr
    assert len(spvasm.reflect((tmp_path / "k.spv").read_bytes()).entry_points) == 2
    failed = subprocess.run(command, capture_output=True, text=True)
    assert failed.returncode == 1 and "k.cl:4:89: error: unknown name VALUE" in failed.stderr
