# What a shader can learn of a hit. Ray n, as in rays.inc.yaml, meets triangle n % 2 of geometry n / 2 % 2
# of instance n / 4. The second instance is twice as deep, and is moved by (4, 0, 1).
params:
  property:
    distance: {query: "TEXT(query, true)", built_in: gl_HitTEXT, value: "(1, 2, 3, 4, 3, 5, 7, 9)[i]"}
    primitive: {query: "PrimitiveIndexEXT(query, true)", built_in: gl_PrimitiveID, value: i % 2}
    geometry: {query: "GeometryIndexEXT(query, true)", built_in: gl_GeometryIndexEXT, value: i // 2 % 2}
    instance: {query: "InstanceIdEXT(query, true)", built_in: gl_InstanceID, value: i // 4}
    custom_index:
      query: InstanceCustomIndexEXT(query, true)
      built_in: gl_InstanceCustomIndexEXT
      value: 0 if i < 4 else 0xffffff
    barycentric_u: {query: "BarycentricsEXT(query, true).x", built_in: weights.x, value: 0.25}
    barycentric_v: {query: "BarycentricsEXT(query, true).y", built_in: weights.y, value: 0.5}
    front_face:
      query: FrontFaceEXT(query, true)
      built_in: gl_HitKindEXT == gl_HitKindFrontFacingTriangleEXT
      value: i // 4
    object_origin:
      {query: "ObjectRayOriginEXT(query, true).x", built_in: gl_ObjectRayOriginEXT.x, value: i % 4 + 0.25}
    object_direction:
      query: ObjectRayDirectionEXT(query, true).z
      built_in: gl_ObjectRayDirectionEXT.z
      value: 1 if i < 4 else 0.5
    object_to_world:
      {query: "ObjectToWorldEXT(query, true)[3].x", built_in: "gl_ObjectToWorldEXT[3].x", value: i // 4 * 4}
    world_to_object:
      {query: "WorldToObjectEXT(query, true)[3].z", built_in: "gl_WorldToObjectEXT[3].z", value: i // 4 * -0.5}
let:
  steps_of_triangles:
    - triangles: [[0, 0, 1], [1, 0, 1], [0, 1, 1], [1, 0, 2], [2, 0, 2], [1, 1, 2]]
    - triangles: [[2, 0, 3], [3, 0, 3], [2, 1, 3], [3, 0, 4], [4, 0, 4], [3, 1, 4]]
scenes:
  world:
    - geometries: ${steps_of_triangles}
    - geometries: ${steps_of_triangles}
      transform: [[1, 0, 0, 4], [0, 1, 0, 0], [0, 0, 2, 1]]
      index: 0xffffff
      flags: triangle_flip_facing
buffers:
  results: {type: f32, count: 8}
