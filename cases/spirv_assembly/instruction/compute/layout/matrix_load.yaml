description: One element of a matrix, loaded alone, with its column, and with the whole matrix.
include: [../places.inc.yaml, matrix.inc.yaml]
params:
  from: [storage, uniform, push]
exclude:
  - {from: storage, shape: 2x3}
  - {from: [uniform, push], shape: 4x2}
let:
  scalar: f32
  place: ${places[from]}
  storage: ${place.storage}
  room: ${place.room}
  length: ${min(128, (room // 4 - offset) // stride)}
  owner: i // 3
  decorations: "${blocks}\n${matrix_decorations}\nOpDecorate %targets ArrayStride 4"
  definitions: "${matrix_types}\n%targets = OpTypeRuntimeArray %f32\n${block_variables}"
  body: |
    ${pointers}
    %x = OpLoad %f32 %element_at
    %vector = OpLoad %column_type %column_at
    %y = OpVectorExtractDynamic %f32 %vector %row
    %whole = OpLoad %matrix %matrix_at
    OpStore %copy %whole
    %z = OpLoad %f32 %copied_at
    %x_index = OpIMul %u32 %global %u32_3
    %y_index = OpIAdd %u32 %x_index %u32_1
    %z_index = OpIAdd %u32 %x_index %u32_2
    %x_at = OpAccessChain %ptr_value %target %u32_0 %x_index
    %y_at = OpAccessChain %ptr_value %target %u32_0 %y_index
    %z_at = OpAccessChain %ptr_value %target %u32_0 %z_index
    OpStore %x_at %x
    OpStore %y_at %y
    OpStore %z_at %z
  check: {of: target, equals: "data[${offset} + ${owner} % ${length} * ${stride} + ${place_of[major]}]"}
buffers:
  data: {type: f32, count: "${offset + length * stride}", init: i + 0.5}
  target: {type: f32, count: "${3 * count}"}
