description: Ids and sizes in a 6 x 4 x 2 range that starts at (100, 20, 3). A fourth axis has size 1.
shaders:
  main:
    opencl: |
      #define PACKED(f) (f(0) + 1000 * f(1) + 1000000 * f(2))

      uint position(uint axis) { return get_global_id(axis) - get_global_offset(axis); }

      kernel void ids(global uint* ids, global uint* locals, global uint* groups, global uint4* sizes) {
        uint i = position(0) + get_global_size(0) * (position(1) + get_global_size(1) * position(2));
        ids[i] = PACKED(get_global_id);
        locals[i] = PACKED(get_local_id);
        groups[i] = PACKED(get_group_id);
        sizes[i] = (uint4)(PACKED(get_local_size), PACKED(get_num_groups), get_global_size(3), get_global_id(3));
      }
buffers:
  ids: {type: u32, count: 48}
  locals: {type: u32, count: 48}
  groups: {type: u32, count: 48}
  sizes: {type: u32, count: 192}
steps:
  - dispatch: {groups: [2, 2, 2], block: [3, 2, 1], offset: [100, 20, 3], args: [ids, locals, groups, sizes]}
  - expect: {of: ids, equals: 100 + i % 6 + 1000 * (20 + i // 6 % 4) + 1000000 * (3 + i // 24)}
  - expect: {of: locals, equals: i % 3 + 1000 * (i // 6 % 2)}
  - expect: {of: groups, equals: i % 6 // 3 + 1000 * (i // 12 % 2) + 1000000 * (i // 24)}
  - expect: {of: sizes, equals: "(1002003, 2002002, 1, 0)[i % 4]"}
