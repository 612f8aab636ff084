shaders:
  main:
    glsl: |
      #version 450
      layout(binding = 0) buffer Out { float result[]; };
      layout(set = 1, binding = 0) uniform In { float value; } inputs[2];
      layout(binding = 1) uniform samplerBuffer texels;
      layout(binding = 2) uniform sampler2DArray layers;
      layout(push_constant) uniform Push { float first; vec2 rest; };
      layout(constant_id = 0) const float SCALE = 0;
      void main() {
        result[0] = inputs[0].value;
        result[1] = inputs[1].value;
        result[2] = texelFetch(texels, 1).g;
        result[3] = textureLod(layers, vec3(0.5, 9, 1), 0).r;
        result[4] = first * SCALE + rest.y;
      }
structs:
  Push: {first: f32, rest: vec2}
buffers:
  out: {type: f32, count: 5}
  saved: {type: f32, count: 5}
  table: {type: f32, count: 256, init: i}
  texels: {format: R16G16_SFLOAT, init: [1, 2, 3, 4]}
images:
  layers: {format: R8G8B8A8_UNORM, size: [2, 2], layers: 2, init: x * y * z}
samplers:
  smooth: {filter: linear, address: [repeat, clamp_to_edge]}
steps:
  - dispatch:
      groups: 1
      bind:
        0: out
        1.0: [{resource: table, offset: 256, size: 16, dynamic_offset: 0},
              {resource: table, offset: 256, size: 16, dynamic_offset: 256}]
        1: texels
        2: {resource: layers, sampler: smooth}
      push: {type: Push, values: {first: 2, rest: [0, 0.5]}}
      specialization: {0: 3}
  - copy: {from: out, to: saved}
  - expect: {of: saved, equals: [64, 128, 4, 0.5, 6.5], abs: 0.01}
