description: Minus the absolute value of 0 is greater than a negative constant.
shaders:
  main:
    glsl: |
      #version 450
      layout(binding = 0) buffer Data { uint words[]; };
      void main() {
        words[0] = -abs(int(words[0])) > -5 ? 7 : 8;  // under test
      }
buffers:
  data: {type: u32, init: [0]}
steps:
  - dispatch: {groups: 1, bind: {0: data}}
  - expect: {of: data, equals: [7]}
