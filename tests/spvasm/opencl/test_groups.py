"""The work-group, sub-group and atomic functions of OpenCL C 2.0."""

import numpy as np
import pytest

import vkrunner

OPERATIONS = {"add": np.add, "min": np.minimum, "max": np.maximum}
SCANS = [(kind, name) for kind in ("reduce", "scan_inclusive", "scan_exclusive") for name in OPERATIONS]
TYPES = {"int": np.int32, "uint": np.uint32, "float": np.float32, "long": np.int64}


def scanned(kind, operation, values):
    inclusive = OPERATIONS[operation].accumulate(values, dtype=values.dtype)
    if kind != "scan_exclusive":
        return inclusive if kind == "scan_inclusive" else np.full_like(values, inclusive[-1])
    limits = (
        (-np.inf, np.inf)
        if values.dtype.kind == "f"
        else (np.iinfo(values.dtype).min, np.iinfo(values.dtype).max)
    )
    return np.array(
        [{"add": 0, "max": limits[0], "min": limits[1]}[operation], *inclusive[:-1]], values.dtype
    )


def run_scans(launch, prefix, type, block):
    """Gives the inputs, a row for each scan, and each work-item's sub-group id. Each has two work-groups."""
    count = 2 * int(np.prod(block))
    values = np.random.default_rng(count).integers(-99, 99, count).astype(TYPES[type])
    calls = (
        f"out[{row * count} + i] = {prefix}_{kind}_{name}(in[i]);" for row, (kind, name) in enumerate(SCANS)
    )
    source = f"""kernel void k(global {type}* out, global int* group, global {type}* in) {{
        int i = get_group_id(0) * {count // 2} + get_local_linear_id();
        group[i] = 1000 * get_group_id(0) + {"get_sub_group_id()" if prefix == "sub_group" else 0};
        {"".join(calls)} }}"""
    outputs = vkrunner.Output((len(SCANS), count), values.dtype), vkrunner.Output(count, np.int32)
    results = launch(source, *outputs, values, groups=2, block=block)
    return values, results[0], results[1]


@pytest.mark.parametrize(
    ("prefix", "type", "block"),
    [
        ("work_group", "int", (37,)),
        ("work_group", "uint", (3, 2, 2)),
        ("work_group", "float", (1,)),
        ("work_group", "long", (16,)),
        ("sub_group", "int", (37,)),
        ("sub_group", "uint", (6,)),
        ("sub_group", "float", (16,)),
    ],
)
def test_reductions_and_scans(launch, prefix, type, block):
    values, results, groups = run_scans(launch, prefix, type, block)
    for members in (groups == group for group in set(groups)):
        for scan, row in zip(SCANS, results, strict=True):
            assert row[members].tolist() == scanned(*scan, values[members]).tolist(), scan


def columns(launch, expressions, block, groups=1):
    """The value of each expression in every work-item, by global linear id."""
    count = int(np.prod(block) * np.prod(groups))
    stores = "".join(f"out[{row * count} + i] = {text};" for row, text in enumerate(expressions))
    source = f"kernel void k(global int* out) {{ int i = get_global_linear_id(); {stores} }}"
    output = vkrunner.Output((len(expressions), count), np.int32)
    return launch(source, output, groups=groups, block=block)[0].tolist()


def test_linear_ids(launch):
    place, local, size = columns(
        launch,
        ["get_global_id(0) + 4 * get_global_id(1)", "get_local_linear_id()", "get_enqueued_local_size(1)"],
        block=(2, 3),
        groups=(2, 1),
    )
    assert (place, local, size) == (list(range(12)), [0, 1, 0, 1, 2, 3, 2, 3, 4, 5, 4, 5], [3] * 12)


def test_work_group_votes_and_broadcasts(launch):
    calls = [
        "all(i + 1)",
        "all(i)",
        "any(i == 5)",
        "any(0)",
        "broadcast(10 * i, 1, 2)",
        "broadcast(i, 0, 1, 1)",
    ]
    results = columns(launch, [f"work_group_{call}" for call in calls], block=(2, 3, 2))
    assert results == [[value] * 12 for value in (1, 0, 1, 0, 50, 8)]


def test_sub_group_queries_and_moves(launch):
    queries = [
        "get_sub_group_id()",
        "get_sub_group_local_id()",
        "get_sub_group_size()",
    ]
    moves = [
        "sub_group_broadcast(i, 0)",
        "sub_group_shuffle_xor(i, 1)",
        "sub_group_any(i == 1)",
        "sub_group_all(i)",
    ]
    rows = columns(launch, [*queries, "get_max_sub_group_size()", *moves], block=(38,))
    group, lane, size, largest, first, neighbour, has_one, lacks_zero = rows
    assert max(size) <= largest[0]
    ids, counts = columns(launch, ["get_sub_group_id()", "get_num_sub_groups()"], block=(32,))
    assert counts == [len(set(ids))] * 32
    for i in range(38):
        members = {lane[j]: j for j in range(38) if group[j] == group[i]}
        assert (size[i], first[i], neighbour[i]) == (len(members), members[0], members[lane[i] ^ 1])
        assert (has_one[i], lacks_zero[i]) == (1 in members.values(), 0 not in members.values())


def test_c11_atomics(launch):
    source = """kernel void k(global atomic_int* a, global atomic_float* f, global int* won) {
        local atomic_uint count;
        local atomic_flag flag;
        int i = get_local_id(0);
        if (i == 0) { atomic_init(&count, 0); atomic_flag_clear(&flag); }
        work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
        atomic_fetch_add_explicit(&count, 2, memory_order_relaxed, memory_scope_work_group);
        won[i] = !atomic_flag_test_and_set(&flag);
        atomic_fetch_sub(a, i);
        atomic_fetch_min_explicit(a + 1, -i, memory_order_acq_rel);
        atomic_fetch_or(a + 2, 1 << i);
        float seen = atomic_load(f);
        while (!atomic_compare_exchange_weak(f, &seen, seen + 0.5f)) {}
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
        work_group_barrier(CLK_LOCAL_MEM_FENCE);
        if (i == 0) {
          uint total = atomic_load_explicit(&count, memory_order_acquire);
          atomic_store_explicit(a + 3, total, memory_order_release);
          int expected = 1;
          bool swapped = atomic_compare_exchange_strong_explicit(
              a + 3, &expected, 99, memory_order_acquire, memory_order_relaxed, memory_scope_device);
          atomic_store(a + 4, swapped ? -1 : expected);
          atomic_store(a + 5, atomic_exchange(a + 6, 7) + 1);
        } }"""
    results = launch(source, np.zeros(7, np.int32), np.ones(1, np.float32), np.zeros(8, np.int32), block=8)
    assert results[0].tolist() == [-28, -7, 255, 16, 16, 1, 7]
    assert (results[1].tolist(), results[2].sum()) == ([5.0], 1)
