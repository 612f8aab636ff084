# Casts the rays with a ray query, in a compute shader.
include: ../traversal/rays.inc.yaml
let:
  cast: |
    #version 460
    #extension GL_EXT_ray_query : require
    ${extensions}
    ${hit_struct}
    layout(binding = 0) uniform accelerationStructureEXT world;
    layout(binding = 1) buffer Hits { Hit hits[]; };
    void cast_ray(uint n) {
      Hit hit = Hit(-1, -1, -1, 0);
      rayQueryEXT query;
      rayQueryInitializeEXT(query, world, ${flags}, ${mask}, vec3(n + 0.25, 0.5, 0), ${t_min}, vec3(0, 0, 1), ${t_max});
      while (rayQueryProceedEXT(query)) {
        int primitive = rayQueryGetIntersectionPrimitiveIndexEXT(query, false);
        if (rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionTriangleEXT) {
          hit.asked = 1;
          if (${accept}) rayQueryConfirmIntersectionEXT(query);
        } else {
          // A generated hit must lie within what is left of the ray.
          bool has_hit = rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT;
          float t = ${box_distance}, end = has_hit ? rayQueryGetIntersectionTEXT(query, true) : ${t_max};
          if (t >= ${t_min} && t < end) rayQueryGenerateIntersectionEXT(query, t);
        }
      }
      if (rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT) {
        hit.t = rayQueryGetIntersectionTEXT(query, true);
        hit.instance = rayQueryGetIntersectionInstanceIdEXT(query, true);
        hit.primitive = rayQueryGetIntersectionPrimitiveIndexEXT(query, true);
      }
      hits[n] = hit;
    }
  main: |
    layout(local_size_x = ${rays}) in;
    void main() { cast_ray(gl_LocalInvocationID.x); }
shaders:
  main:
    target_env: vulkan1.2
    glsl: |
      ${cast}
      ${main}
steps:
  - dispatch: {groups: [1], bind: {0: world, 1: hits}}
  - expect: {of: hits, equals: "${expected}", abs: 0.01}
