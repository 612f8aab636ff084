description: Each workgroup sums in local memory that the dispatch sizes, then adds its sum atomically.
shaders:
  main:
    opencl: |
      kernel void sum(global const int* in, local int* partial, global int* sums, global int* total) {
        int lane = get_local_id(0);
        partial[lane] = in[get_global_id(0)];
        for (int stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
          barrier(CLK_LOCAL_MEM_FENCE);
          if (lane < stride) partial[lane] += partial[lane + stride];
        }
        if (lane == 0) atomic_add(total, sums[get_group_id(0)] = *partial);
      }
params:
  block: [2, 32, 128]
buffers:
  in: {type: i32, count: 1024, init: i - 100}
  sums: {type: i32, count: "1024 // ${block}"}
  total: {type: i32, init: [0]}
steps:
  - dispatch: {groups: ["1024 // ${block}"], block: ["${block}"], args: [in, {local: "4 * ${block}"}, sums, total]}
  - expect: {of: sums, equals: "${block} * (${block} * i - 100) + ${block} * (${block} - 1) // 2"}
  - expect: {of: total, equals: [1023 * 512 - 102400]}
