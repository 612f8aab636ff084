description: An intersection shader's attributes and kind reach the hit shaders, which the ray's flags may skip.
include: payload.inc.yaml
params:
  ray:
    # The any-hit shader sets 1000. The closest-hit shader adds the attribute, 7 n, and the kind, 100.
    both: {flags: gl_RayFlagsNoneEXT, value: 1100 + 7 * i}
    opaque: {flags: gl_RayFlagsOpaqueEXT, value: 100 + 7 * i}
    skip_closest_hit: {flags: gl_RayFlagsSkipClosestHitShaderEXT, value: 1000}
    terminated: {flags: gl_RayFlagsNoneEXT, ending: terminateRayEXT;, value: 1100 + 7 * i}
    ignored: {flags: gl_RayFlagsNoneEXT, ending: ignoreIntersectionEXT;, value: 1000}
let: {ending: ""}
shaders:
  shape:
    glsl: |
      ${head}
      hitAttributeEXT vec3 found;
      void main() {
        found = vec3(0, 0, 7 * gl_LaunchIDEXT.x);
        reportIntersectionEXT(1.5, 100);
      }
  ask:
    glsl: |
      ${receiver}
      void main() { payload = 1000; ${ending} }
  closest:
    glsl: |
      ${receiver}
      hitAttributeEXT vec3 found;
      void main() { payload += found.z + gl_HitKindEXT; }
scenes:
  world:
    - {boxes: [0, 0, 1, 8, 1, 2], hit: {intersection: shape, any_hit: ask, closest_hit: closest}}
buffers:
  results: {type: f32, count: 8}
steps:
  - trace: {size: 8, generation: generate, bind: {0: world, 1: results}}
  - expect: {of: results, equals: "${value}"}
