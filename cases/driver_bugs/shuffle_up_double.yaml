description: A shuffle from outside the subgroup makes only its result undefined, and this one is not used.
shaders:
  main:
    glsl: |
      #version 450
      #extension GL_KHR_shader_subgroup_shuffle_relative : require
      layout(local_size_x = 1) in;
      layout(binding = 0) buffer Data { double value; };
      void main() {
        double earlier = subgroupShuffleUp(value, 2);  // under test
        barrier();
        value = gl_LocalInvocationIndex > 0 ? earlier : 6;
      }
buffers:
  data: {type: f64, init: [5]}
steps:
  - dispatch: {groups: 1, bind: {0: data}}
  - expect: {of: data, equals: 6}
