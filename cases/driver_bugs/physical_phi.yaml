description: A function may return a physical pointer from two places. Inlined, that is an OpPhi of pointers.
shaders:
  main:
    glsl: |
      #version 450
      #extension GL_EXT_buffer_reference : require
      layout(buffer_reference) buffer Word { uint value; };
      layout(binding = 0) readonly buffer Table { Word first, second; };
      Word choose() {
        if (gl_WorkGroupID.x == 0) return second;
        return first;
      }
      void main() { choose().value = 7; }
buffers:
  words: {type: u32, count: 8, init: 0}
  table: {type: u64, init: [device_address(words), device_address(words) + 16]}
steps:
  - dispatch: {groups: 1, bind: {0: table}}
  - expect: {of: words, equals: [0, 0, 0, 0, 7, 0, 0, 0]}
