description: The negative of a small 64-bit integer has all its high bits set, and a shift brings one down.
shaders:
  main:
    glsl: |
      #version 450
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      layout(binding = 0) buffer Data { uint words[]; };
      void main() {
        uint64_t small = pack64(uvec2(1)) % words[0];
        uint64_t rest = 2 < small ? 0ul : 2 - small;
        words[0] = uint(-rest >> 1);  // under test
      }
buffers:
  data: {type: u32, init: [16384]}
steps:
  - dispatch: {groups: 1, bind: {0: data}}
  - expect: {of: data, equals: [0xffffffff]}
