description: >-
  Each workgroup keeps its odd values, in order. A scan gives each its place in the group's share of the
  output, and one atomic claims that share.
shaders:
  main:
    opencl: |
      kernel void compact(global const int* in, global int* odd, global atomic_int* total) {
        int value = in[get_global_linear_id()], keep = value & 1;
        int place = work_group_scan_exclusive_add(keep), count = work_group_reduce_add(keep), share = 0;
        if (get_local_linear_id() == 0) share = atomic_fetch_add_explicit(total, count, memory_order_relaxed);
        share = work_group_broadcast(share, 0);
        // The groups claim their shares in any order, so each value is stored relative to its group's first.
        if (keep) odd[share + place] = value - get_group_id(0) * get_local_size(0);
      }
params:
  block: [6, 64]
buffers:
  in: {type: i32, count: "4 * ${block}", init: i}
  odd: {type: i32, count: "2 * ${block}"}
  total: {type: i32, init: [0]}
steps:
  - dispatch: {groups: [4], block: ["${block}"], args: [in, odd, total], options: -cl-std=CL2.0}
  - expect: {of: odd, equals: "(2 * i + 1) % ${block}"}
  - expect: {of: total, equals: ["2 * ${block}"]}
