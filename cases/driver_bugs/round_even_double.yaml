description: RoundEven takes a half to the even whole number, for doubles too.
shaders:
  main:
    glsl: |
      #version 450
      layout(local_size_x = 4) in;
      layout(binding = 0) buffer Data { double values[]; };
      void main() {
        uint n = gl_LocalInvocationIndex;
        values[n] = roundEven(values[n]);  // under test
      }
buffers:
  data: {type: f64, init: [1.5, 2.5, -7.5, -8.5]}
steps:
  - dispatch: {groups: 1, bind: {0: data}}
  - expect: {of: data, equals: [2, 2, -8, -8]}
