# Casts the rays with a ray-tracing pipeline. Instances of boxes have the offset 1.
include: ../traversal/rays.inc.yaml
let:
  head: |
    #version 460
    #extension GL_EXT_ray_tracing : require
    ${hit_struct}
shaders:
  generate:
    glsl: |
      ${head}
      ${extensions}
      layout(binding = 0) uniform accelerationStructureEXT world;
      layout(binding = 1) buffer Hits { Hit hits[]; };
      layout(location = 0) rayPayloadEXT Hit hit;
      void main() {
        uint n = gl_LaunchIDEXT.x;
        hit = Hit(-2, -2, -2, 0);
        traceRayEXT(world, ${flags}, ${mask}, 0, 0, 0, vec3(n + 0.25, 0.5, 0), ${t_min}, vec3(0, 0, 1), ${t_max}, 0);
        hits[n] = hit;
      }
  missed:
    glsl: |
      ${head}
      layout(location = 0) rayPayloadInEXT Hit hit;
      void main() { hit = Hit(-1, -1, -1, hit.asked); }
  closest:
    glsl: |
      ${head}
      layout(location = 0) rayPayloadInEXT Hit hit;
      void main() { hit = Hit(gl_HitTEXT, gl_InstanceID, gl_PrimitiveID, hit.asked); }
  ask:
    glsl: |
      ${head}
      layout(location = 0) rayPayloadInEXT Hit hit;
      void main() {
        uint n = gl_LaunchIDEXT.x;
        int primitive = gl_PrimitiveID;
        hit.asked = 1;
        if (!(${accept})) ignoreIntersectionEXT;
      }
  inside_box:
    glsl: |
      ${head}
      void main() {
        int primitive = gl_PrimitiveID;
        reportIntersectionEXT(${box_distance}, 0);
      }
steps:
  - trace:
      size: ${rays}
      generation: generate
      miss: missed
      hit: [{any_hit: ask, closest_hit: closest}, {intersection: inside_box, closest_hit: closest}]
      bind: {0: world, 1: hits}
  - expect: {of: hits, equals: "${expected}", abs: 0.01}
