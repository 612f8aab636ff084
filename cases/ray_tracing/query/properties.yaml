description: What a ray query tells of its committed hit.
include: ../traversal/properties.inc.yaml
shaders:
  main:
    target_env: vulkan1.2
    glsl: |
      #version 460
      #extension GL_EXT_ray_query : require
      layout(local_size_x = 8) in;
      layout(binding = 0) uniform accelerationStructureEXT world;
      layout(binding = 1) buffer Results { float results[]; };
      void main() {
        uint n = gl_LocalInvocationID.x;
        rayQueryEXT query;
        rayQueryInitializeEXT(query, world, gl_RayFlagsOpaqueEXT, 0xff, vec3(n + 0.25, 0.5, 0), 0, vec3(0, 0, 1), 100);
        while (rayQueryProceedEXT(query)) {}
        if (rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionTriangleEXT)
          results[n] = float(rayQueryGetIntersection${query});
      }
steps:
  - dispatch: {groups: [1], bind: {0: world, 1: results}}
  - expect: {of: results, equals: "${value}", abs: 0.01}
