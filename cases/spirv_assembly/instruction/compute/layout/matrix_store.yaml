description: One element of a matrix changes, by a store of it, its column or the whole; the others stay.
include: [../kernel.inc.yaml, matrix.inc.yaml]
params:
  part:
    element: OpStore %element_at %c
    column: |
      %old = OpLoad %column_type %column_at
      %new = OpVectorInsertDynamic %column_type %old %c %row
      OpStore %column_at %new
    whole: |
      OpCopyMemory %copy %matrix_at
      OpStore %copied_at %c
      OpCopyMemory %matrix_at %copy
exclude:
  - {part: [element, column], shape: 4x2}
  - {part: whole, shape: 2x3}
let:
  scalar: f32
  storage: StorageBuffer
  length: ${count}
  owner: (i - ${offset}) // ${stride}
  decorations: "OpDecorate %block Block\n${data_binding}\n${matrix_decorations}"
  definitions: |
    ${matrix_types}
    %ptr_block = OpTypePointer StorageBuffer %block
    %data = OpVariable %ptr_block StorageBuffer
  body: "${pointers}\n${part}"
  bind: ${bind_data}
  check:
    of: data
    at: ${offset}
    where: (i - ${offset}) % ${step} < ${extent}
    equals: c[${owner}] if (i - ${offset}) % ${stride} == ${place_of[major]} else data
buffers:
  data: {type: f32, count: "${offset + length * stride}", init: -1 - i}
