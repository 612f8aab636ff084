description: Mesh invocations know their place, and can write to a buffer without drawing anything.
params:
  built_in:
    global_id: {name: gl_GlobalInvocationID, expected: "${global}"}
    local_id: {name: gl_LocalInvocationID, expected: "${global} % ${size}"}
    workgroup_id: {name: gl_WorkGroupID, expected: "${global} // ${size}"}
    workgroup_count: {name: gl_NumWorkGroups, expected: "(3, 2, 2)[i % 3]"}
let:
  size: (4, 3, 2)[i % 3]
  global: (i // 3 % 12, i // 36 % 6, i // 216)[i % 3]
shaders:
  main:
    glsl: |
      #version 460
      #extension GL_EXT_mesh_shader : require
      layout(local_size_x = 4, local_size_y = 3, local_size_z = 2) in;
      layout(triangles, max_vertices = 3, max_primitives = 1) out;
      layout(binding = 0) writeonly buffer Seen { uvec3 seen[4][6][12]; };
      void main() {
        uvec3 id = gl_GlobalInvocationID;
        seen[id.z][id.y][id.x] = ${name};
        SetMeshOutputsEXT(0, 0);
      }
buffers:
  seen: {type: uvec3, count: 288}
steps:
  - draw: {mesh: main, groups: [3, 2, 2], size: [1, 1], bind: {0: seen}}
  - expect: {of: seen, equals: "${expected}"}
