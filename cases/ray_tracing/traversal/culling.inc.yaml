description: A ray's flags cull by facing, opacity and kind of primitive, as each instance's flags modify them.
params:
  ray:
    # For each column: whether it is hit, and whether the shader is asked about it.
    no_flags:
      {flags: gl_RayFlagsNoneEXT, hit: "1, 1, 1, 1, 1, 1, 1, 1", asked: [0, 0, 1, 0, 0, 0, 1, 0]}
    opaque:
      {flags: gl_RayFlagsOpaqueEXT, hit: "1, 1, 1, 1, 1, 1, 1, 1", asked: 0}
    no_opaque:
      {flags: gl_RayFlagsNoOpaqueEXT, hit: "1, 1, 1, 1, 1, 1, 1, 1", asked: [1, 1, 1, 1, 1, 1, 1, 0]}
    cull_back:
      {flags: gl_RayFlagsCullBackFacingTrianglesEXT, hit: "0, 1, 0, 1, 1, 0, 0, 1", asked: 0}
    cull_front:
      flags: gl_RayFlagsCullFrontFacingTrianglesEXT
      hit: "1, 0, 1, 0, 1, 1, 1, 1"
      asked: [0, 0, 1, 0, 0, 0, 1, 0]
    cull_opaque:
      {flags: gl_RayFlagsCullOpaqueEXT, hit: "0, 0, 1, 0, 0, 0, 1, 1", asked: [0, 0, 1, 0, 0, 0, 1, 0]}
    cull_no_opaque:
      {flags: gl_RayFlagsCullNoOpaqueEXT, hit: "1, 1, 0, 1, 1, 1, 0, 0", asked: 0}
    skip_triangles:
      {flags: gl_RayFlagsSkipTrianglesEXT, hit: "0, 0, 0, 0, 0, 0, 0, 1", asked: 0, extensions: "${skipping}"}
    skip_boxes:
      flags: gl_RayFlagsSkipAABBEXT
      hit: "1, 1, 1, 1, 1, 1, 1, 0"
      asked: [0, 0, 1, 0, 0, 0, 1, 0]
      extensions: ${skipping}
let:
  skipping: |
    #extension GL_EXT_ray_flags_primitive_culling : require
    layout(primitive_culling);
  back: [[0, 0, 1.5], [1, 0, 1.5], [0, 1, 1.5]]
  front: [[0, 0, 1.5], [0, 1, 1.5], [1, 0, 1.5]]
  expected:
    t: 1.5 if (${hit})[i] else -1
    instance: i if (${hit})[i] else -1
    primitive: 0 if (${hit})[i] else -1
    asked: ${asked}
scenes:
  world:
    - {triangles: "${back}", opaque: true}
    - {triangles: "${front}", opaque: true, translate: [1, 0, 0]}
    - {triangles: "${back}", translate: [2, 0, 0]}
    - {triangles: "${back}", opaque: true, translate: [3, 0, 0], flags: triangle_flip_facing}
    - {triangles: "${back}", opaque: true, translate: [4, 0, 0], flags: triangle_facing_cull_disable}
    - {triangles: "${back}", translate: [5, 0, 0], flags: force_opaque}
    - {triangles: "${back}", opaque: true, translate: [6, 0, 0], flags: force_no_opaque}
    - {boxes: [7, 0, 1, 8, 1, 2], offset: 1}
