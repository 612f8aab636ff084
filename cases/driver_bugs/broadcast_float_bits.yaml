description: An integer may be broadcast whatever it was made from, here the bits of a float.
shaders:
  main:
    glsl: |
      #version 450
      #extension GL_KHR_shader_subgroup_ballot : require
      layout(local_size_x = 1) in;
      layout(binding = 0) buffer Data { uint words[]; };
      void main() {
        uint n = gl_GlobalInvocationID.x;
        uint bits = floatBitsToUint(floor(uintBitsToFloat(words[n])));
        words[n] = bits - subgroupBroadcastFirst(bits);  // under test
      }
buffers:
  data: {type: u32, init: ["f32_bits(2.5)"]}
steps:
  - dispatch: {groups: 1, bind: {0: data}}
  - expect: {of: data, equals: 0}
