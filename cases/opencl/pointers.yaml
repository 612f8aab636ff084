description: Invocations choose between two buffers, and store neighbouring bytes of the same words.
shaders:
  main:
    opencl: |
      void put(global uchar* to, uint value) { *to = value; }

      kernel void deal(global const uint* in, global uchar* even, global uchar* odd) {
        uint i = get_global_id(0);
        global const uchar* bytes = (global const uchar*)in;
        put((i & 1 ? odd : even) + i / 2, bytes[4 * i + 1]);
      }
buffers:
  in: {type: u32, count: 256, init: 0xff0000ff + 256 * i}
  even: {type: u8, count: 128}
  odd: {type: u8, count: 128}
steps:
  - dispatch: {groups: [4], block: [64], args: [in, even, odd]}
  - expect: {of: even, equals: 2 * i}
  - expect: {of: odd, equals: 2 * i + 1}
