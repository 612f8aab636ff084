# An array of matrices in a block. Each is stored as `vectors` vectors (its columns, or its rows) of `extent`
# words, which lie `step` words apart. The array starts at word `offset`.
#
# Each invocation picks one element by its dice. `pointers` defines pointers to it, to its column and to its
# matrix. A family gives `owner`, the invocation that component `i` of the checked buffer belongs to.
params:
  major:
    column_major: {order: ColMajor, extent: "${rows}", vectors: "${columns}"}
    row_major: {order: RowMajor, extent: "${columns}", vectors: "${rows}"}
  rule:
    std140: {step: 4, offset: 4}
    std430: {step: "${2 if extent == 2 else 4}", offset: 4}
    scalar: {step: "${extent}", offset: 1}
  shape:
    2x3: {columns: 2, rows: 3}
    4x2: {columns: 4, rows: 2}
let:
  stride: ${step * vectors}
  column: (dice[${owner}] >> 8) % ${columns}
  row: (dice[${owner}] >> 16) % ${rows}
  place_of: {column_major: "(${column} * ${step} + ${row})", row_major: "(${row} * ${step} + ${column})"}
  matrix_decorations: |
    OpDecorate %matrices ArrayStride ${4 * stride}
    OpMemberDecorate %block 0 Offset ${4 * offset}
    OpMemberDecorate %block 0 ${order} ; under test
    OpMemberDecorate %block 0 MatrixStride ${4 * step}
  matrix_types: |
    %u32_16 = OpConstant %u32 16
    %length = OpConstant %u32 ${length}
    %column_type = OpTypeVector %f32 ${rows}
    %matrix = OpTypeMatrix %column_type ${columns}
    %matrices = OpTypeArray %matrix %length
    %block = OpTypeStruct %matrices
    %ptr_matrix = OpTypePointer ${storage} %matrix
    %ptr_column = OpTypePointer ${storage} %column_type
    %ptr_element = OpTypePointer ${storage} %f32
    %ptr_copy = OpTypePointer Function %matrix
  variables: "%copy = OpVariable %ptr_copy Function"
  pointers: |
    %item = OpUMod %u32 %global %length
    %column_bits = OpShiftRightLogical %u32 %dice %u32_8
    %row_bits = OpShiftRightLogical %u32 %dice %u32_16
    %column = OpUMod %u32 %column_bits %u32_${columns}
    %row = OpUMod %u32 %row_bits %u32_${rows}
    %matrix_at = OpAccessChain %ptr_matrix %data %u32_0 %item
    %column_at = OpAccessChain %ptr_column %matrix_at %column
    %element_at = OpAccessChain %ptr_element %data %u32_0 %item %column %row
    %copied_at = OpAccessChain %ptr_variable %copy %column %row
