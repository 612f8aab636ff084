description: What a hit shader's built-in variables tell of its hit.
include: [payload.inc.yaml, ../traversal/properties.inc.yaml]
params:
  stage:
    closest_hit: {flags: gl_RayFlagsOpaqueEXT, group: {closest_hit: report}}
    any_hit: {flags: gl_RayFlagsNoOpaqueEXT, group: {any_hit: report}}
shaders:
  report:
    glsl: |
      ${receiver}
      hitAttributeEXT vec2 weights;
      void main() { payload = float(${built_in}); }
steps:
  - trace: {size: 8, generation: generate, hit: "${group}", bind: {0: world, 1: results}}
  - expect: {of: results, equals: "${value}", abs: 0.01}
