description: "Converted from script.amber."
shaders:
  main:
    target_env: spv1.3
    glsl: |2
      #version 450
      layout(local_size_x = 4) in;
      struct Pair { uint whole; float half_of_it; };
      layout(binding = 0) buffer In { uint source[]; };
      layout(binding = 1) buffer Out { Pair pairs[]; };
      void main() {
        uint i = gl_GlobalInvocationID.x;
        pairs[i] = Pair(source[i], source[i] / 2.0);
      }
buffers:
  source: {type: u32, init: [0, 2, 4, 6]}
  pairs: {type: u32, count: 8, init: 0xd6c5e7f3}
  pairs_as_f32: {type: f32, count: 8, init: 0.0}
steps:
  - dispatch:
      shader: main
      entry: main
      groups: [1, 1, 1]
      bind:
        0.0: {resource: source, kind: storage_buffer, size: 16}
        0.1: {resource: pairs, kind: storage_buffer, size: 32}
  - expect: {of: pairs, at: 0, equals: [0]}
  - expect: {of: pairs, at: 2, equals: [2]}
  - expect: {of: pairs, at: 4, equals: [4]}
  - expect: {of: pairs, at: 6, equals: [6]}
  - copy: {from: pairs, to: pairs_as_f32}
  - expect: {of: pairs_as_f32, at: 1, equals: [0.0]}
  - expect: {of: pairs_as_f32, at: 3, equals: [1.0]}
  - expect: {of: pairs_as_f32, at: 5, equals: [2.0]}
  - expect: {of: pairs_as_f32, at: 7, equals: [3.0]}
