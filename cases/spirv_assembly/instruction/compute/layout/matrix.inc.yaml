# An array of matrices, stored as `vectors` vectors of `extent` words that lie `step` words apart.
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
  column: (s[${owner}] >> 8) % ${columns}
  row: (s[${owner}] >> 16) % ${rows}
  place_of: {column_major: "(${column} * ${step} + ${row})", row_major: "(${row} * ${step} + ${column})"}
  matrix_decorations: |
    OpDecorate %matrices ArrayStride ${4 * stride}
    OpMemberDecorate %block 0 Offset ${4 * offset}
    OpMemberDecorate %block 0 ${order} ; under test
    OpMemberDecorate %block 0 MatrixStride ${4 * step}
  matrix_types: |
    %k16 = OpConstant %u32 16
    %length = OpConstant %u32 ${length}
    %column_type = OpTypeVector %f32 ${rows}
    %matrix = OpTypeMatrix %column_type ${columns}
    %matrices = OpTypeArray %matrix %length
    %block = OpTypeStruct %matrices
    %to_matrix = OpTypePointer ${storage} %matrix
    %to_column = OpTypePointer ${storage} %column_type
    %to_element = OpTypePointer ${storage} %f32
    %to_copy = OpTypePointer Function %matrix
  variables: "%copy = OpVariable %to_copy Function"
  pointers: |
    %item = OpUMod %u32 %n %length
    %column_bits = OpShiftRightLogical %u32 %s %k8
    %row_bits = OpShiftRightLogical %u32 %s %k16
    %column = OpUMod %u32 %column_bits %k${columns}
    %row = OpUMod %u32 %row_bits %k${rows}
    %matrix_at = OpAccessChain %to_matrix %data %k0 %item
    %column_at = OpAccessChain %to_column %matrix_at %column
    %element_at = OpAccessChain %to_element %data %k0 %item %column %row
    %copied_at = OpAccessChain %to_variable %copy %column %row
