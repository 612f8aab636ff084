description: A closest-hit shader traces on through a stack of walls, and its own values survive the call.
include: payload.inc.yaml
params:
  depth: [2, 4]
shaders:
  onward:
    glsl: |
      ${receiver}
      layout(binding = 0) uniform accelerationStructureEXT world;
      layout(location = 1) rayPayloadEXT float further;
      void main() {
        // Ray n stops at wall n. Each wall adds its number, counted from 1, as one more decimal digit.
        int wall = gl_PrimitiveID + 1;
        further = 0;
        if (wall <= gl_LaunchIDEXT.x)
          traceRayEXT(world, gl_RayFlagsOpaqueEXT, 0xff, 0, 0, 0, gl_WorldRayOriginEXT, wall + 0.5, vec3(0, 0, 1), 100, 1);
        payload = 10 * further + wall;
      }
scenes:
  world:
    - {count: 4, triangles: "(-50, -1, 0, 99, -1, 0, 0, 50, 0)[i % 9] if i % 3 < 2 else i // 9 + 1", hit: onward}
buffers:
  results: {type: f32, count: "${depth}"}
steps:
  - trace: {size: "${depth}", generation: generate, recursion: "${depth}", bind: {0: world, 1: results}}
  - expect: {of: results, equals: "(1, 21, 321, 4321)[i]"}
