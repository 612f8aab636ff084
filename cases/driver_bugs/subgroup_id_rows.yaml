description: No two invocations share both their subgroup and their place in it, also in different rows.
shaders:
  main:
    glsl: |
      #version 450
      #extension GL_KHR_shader_subgroup_basic : require
      layout(local_size_x = 1, local_size_y = 2) in;
      layout(binding = 0) buffer Data { uint clashes; uint visits[]; };
      void main() {
        uint place = gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;  // under test
        atomicAdd(clashes, atomicAdd(visits[place], 1));
      }
buffers:
  data: {type: u32, count: 257, init: 0}
steps:
  - dispatch: {groups: 1, bind: {0: data}}
  - expect: {of: data, at: 0, equals: [0]}
