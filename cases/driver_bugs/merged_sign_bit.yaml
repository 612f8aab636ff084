description: >-
  A result takes its sign bit from the argument, and its other bits from a product. Neither early return is
  taken, but the bug needs both.
shaders:
  main:
    glsl: |
      #version 450
      layout(local_size_x = 1) in;
      layout(binding = 0) buffer Data { uint words[]; };
      uint grow(uint word) {
        uint size = word & 0x7fffffffu;
        if (size < 5) return word;
        if (size >= 1000) return size == 1000 ? word * 3 : 7;
        uint product = (size + 1) * (size + 1) * 3;
        return (product & 0x7fffffffu) | (word & 0x80000000u);  // under test
      }
      void main() {
        words[gl_GlobalInvocationID.x] = grow(words[gl_GlobalInvocationID.x]);
      }
buffers:
  data: {type: u32, init: [9, 0x80000009]}
steps:
  - dispatch: {groups: 2, bind: {0: data}}
  - expect: {of: data, equals: [300, 0x8000012c]}
