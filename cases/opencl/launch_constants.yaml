description: get_work_dim and get_global_offset give what the dispatch says, alone and together.
shaders:
  main:
    opencl: |
      kernel void dimensions(global uint* out) { out[0] = get_work_dim(); }

      kernel void offsets(global uint* out) {
        for (int axis = 0; axis < 3; axis++) out[axis] = get_global_offset(axis);
      }

      kernel void both(global uint4* out) {
        *out = (uint4)(get_global_offset(0), get_global_offset(1), get_global_offset(2), get_work_dim());
      }
params:
  launch:
    default: {groups: [1, 1, 1], offset: [0, 0, 0], x: 0, y: 0, z: 0, dimensions: 3}
    offset_1d: {groups: [1], offset: [9], x: 9, y: 0, z: 0, dimensions: 1}
    offset_2d: {groups: [1, 1], offset: [0, 70000], x: 0, y: 70000, z: 0, dimensions: 2}
    offset_3d: {groups: [1, 1, 1], offset: [5, 6, 7], x: 5, y: 6, z: 7, dimensions: 3}
buffers:
  dimensions: {type: u32, count: 1}
  offsets: {type: u32, count: 3}
  both: {type: u32, count: 4}
steps:
  - dispatch: {entry: dimensions, groups: "${groups}", offset: "${offset}", args: [dimensions]}
  - dispatch: {entry: offsets, groups: "${groups}", offset: "${offset}", args: [offsets]}
  - dispatch: {entry: both, groups: "${groups}", offset: "${offset}", args: [both]}
  - expect: {of: dimensions, equals: ["${dimensions}"]}
  - expect: {of: offsets, equals: ["${x}", "${y}", "${z}"]}
  - expect: {of: both, equals: ["${x}", "${y}", "${z}", "${dimensions}"]}
