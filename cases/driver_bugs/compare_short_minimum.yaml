description: >-
  Comparing the minimum or maximum of 16-bit integers with its constant operand tells which one was chosen.
params:
  form:
    scalar: {test: "min(uint16_t(1), uint16_t(words[0])) == uint16_t(1)", word: 2, result: 7}
    vector: {test: "max(u16vec2(0), u16vec2(u8vec2(words[0], 0))) == u16vec2(0)", word: 255, result: 8}
shaders:
  main:
    glsl: |
      #version 450
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      layout(binding = 0) buffer Data { uint words[]; };
      void main() {
        words[0] = ${test} ? 7 : 8;  // under test
      }
buffers:
  data: {type: u32, init: ["${word}"]}
steps:
  - dispatch: {groups: 1, bind: {0: data}}
  - expect: {of: data, equals: ["${result}"]}
