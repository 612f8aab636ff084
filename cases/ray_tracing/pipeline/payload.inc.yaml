# Ray n, as in rays.inc.yaml, carries one float that starts as 0, and ends in results[n].
let:
  flags: gl_RayFlagsOpaqueEXT
  table_places: 0, 0, 0  # the ray's offset and stride among hit groups, and its miss shader
  head: |
    #version 460
    #extension GL_EXT_ray_tracing : require
  receiver: |
    ${head}
    layout(location = 0) rayPayloadInEXT float payload;
shaders:
  generate:
    glsl: |
      ${head}
      layout(binding = 0) uniform accelerationStructureEXT world;
      layout(binding = 1) buffer Results { float results[]; };
      layout(location = 0) rayPayloadEXT float payload;
      void main() {
        uint n = gl_LaunchIDEXT.x;
        payload = 0;
        traceRayEXT(world, ${flags}, 0xff, ${table_places}, vec3(n + 0.25, 0.5, 0), 0, vec3(0, 0, 1), 100, 0);
        results[n] = payload;
      }
