description: The 64-bit constant 0x80000000 is positive, also when the other factor fits 32 signed bits.
shaders:
  main:
    glsl: |
      #version 450
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      layout(binding = 0) buffer Data { uint words[]; };
      void main() {
        int64_t one = int64_t(int(words[0]));
        words[0] = uint(1 + one * 0x80000000l >> 1);  // under test
      }
buffers:
  data: {type: u32, init: [1]}
steps:
  - dispatch: {groups: 1, bind: {0: data}}
  - expect: {of: data, equals: [0x40000000]}
