description: Products and the transpose of matrices, each column padded to four components.
include: ../kernel.inc.yaml
# Values are small integers, so every order of evaluation is exact. A vector or scalar is a single column.
let:
  count: 128
  inner: ${columns % 3 + 2}
  # Every column takes four components, of which `where` leaves out the padding.
  column: (i // 4 % 4)
  row: (i % 4)
  base: (i - i % 16)
  decorations: |
    OpDecorate %xs ArrayStride ${16 * type.bytes}
    OpDecorate %ys ArrayStride ${16 * type.bytes}
    OpDecorate %results ArrayStride ${16 * type.bytes}
    OpDecorate %operands Block
    OpMemberDecorate %operands 0 Offset 0
    OpMemberDecorate %operands 1 Offset ${16 * type.bytes * count}
    OpMemberDecorate %operands 2 Offset ${32 * type.bytes * count}
    ${matrix_members}
    ${data_binding}
  matrix_0: "OpMemberDecorate %operands 0 ColMajor\nOpMemberDecorate %operands 0 MatrixStride ${4 * type.bytes}"
  matrix_1: "OpMemberDecorate %operands 1 ColMajor\nOpMemberDecorate %operands 1 MatrixStride ${4 * type.bytes}"
  matrix_2: "OpMemberDecorate %operands 2 ColMajor\nOpMemberDecorate %operands 2 MatrixStride ${4 * type.bytes}"
  definitions: |
    %v2 = OpTypeVector ${T} 2
    %v3 = OpTypeVector ${T} 3
    %v4 = OpTypeVector ${T} 4
    %m2x2 = OpTypeMatrix %v2 2
    %m2x3 = OpTypeMatrix %v3 2
    %m2x4 = OpTypeMatrix %v4 2
    %m3x2 = OpTypeMatrix %v2 3
    %m3x3 = OpTypeMatrix %v3 3
    %m3x4 = OpTypeMatrix %v4 3
    %m4x2 = OpTypeMatrix %v2 4
    %m4x3 = OpTypeMatrix %v3 4
    %m4x4 = OpTypeMatrix %v4 4
    %xs = OpTypeArray %${x_type} %count
    %ys = OpTypeArray %${y_type} %count
    %results = OpTypeArray %${result_type} %count
    %operands = OpTypeStruct %xs %ys %results
    %ptr_operands = OpTypePointer StorageBuffer %operands
    %ptr_x = OpTypePointer StorageBuffer %${x_type}
    %ptr_y = OpTypePointer StorageBuffer %${y_type}
    %ptr_result = OpTypePointer StorageBuffer %${result_type}
    %data = OpVariable %ptr_operands StorageBuffer
  body: |
    %x_at = OpAccessChain %ptr_x %data %u32_0 %global
    %y_at = OpAccessChain %ptr_y %data %u32_1 %global
    %result_at = OpAccessChain %ptr_result %data %u32_2 %global
    %x = OpLoad %${x_type} %x_at
    %y = OpLoad %${y_type} %y_at
    %result = ${instruction} ; under test
    OpStore %result_at %result
  # `data` holds every x, then every y, then every result, in 16 components each. For the result that component
  # `i` belongs to, these are where its operands start.
  x: ${base} - ${32 * count}
  y: ${base} - ${16 * count}
  bind: ${bind_data}
  check:
    of: data
    at: ${32 * count}
    where: ${column} < ${result_columns} and ${row} < ${result_rows}
    equals: ${expected}
  m: m${columns}x${rows}
  result_type: ${m}
  result_columns: ${columns}
  result_rows: ${rows}
params:
  op:
    times_scalar:
      instruction: OpMatrixTimesScalar %${m} %x %y
      x_type: ${m}
      y_type: ${scalar}
      matrix_members: "${matrix_0}\n${matrix_2}"
      expected: data[${x} + i % 16] * data[${y}]
    times_vector:
      instruction: OpMatrixTimesVector %v${rows} %x %y
      x_type: ${m}
      y_type: v${columns}
      result_type: v${rows}
      result_columns: 1
      matrix_members: ${matrix_0}
      expected: sum(data[${x} + 4 * k + ${row}] * data[${y} + k] for k in range(${columns}))
    vector_times:
      instruction: OpVectorTimesMatrix %v${columns} %x %y
      x_type: v${rows}
      y_type: ${m}
      result_type: v${columns}
      result_columns: 1
      result_rows: ${columns}
      matrix_members: ${matrix_1}
      expected: sum(data[${x} + k] * data[${y} + 4 * ${row} + k] for k in range(${rows}))
    times_matrix:
      instruction: OpMatrixTimesMatrix %${m} %x %y
      x_type: m${inner}x${rows}
      y_type: m${columns}x${inner}
      matrix_members: "${matrix_0}\n${matrix_1}\n${matrix_2}"
      expected: sum(data[${x} + 4 * k + ${row}] * data[${y} + 4 * ${column} + k] for k in range(${inner}))
    outer_product:
      instruction: OpOuterProduct %${m} %x %y
      x_type: v${rows}
      y_type: v${columns}
      matrix_members: ${matrix_2}
      expected: data[${x} + ${row}] * data[${y} + ${column}]
    transpose:
      instruction: OpTranspose %${m} %x
      x_type: m${rows}x${columns}
      y_type: ${scalar}
      matrix_members: "${matrix_0}\n${matrix_2}"
      expected: data[${x} + 4 * ${row} + ${column}]
  shape:
    2x3: {columns: 2, rows: 3}
    3x2: {columns: 3, rows: 2}
    3x4: {columns: 3, rows: 4}
    4x2: {columns: 4, rows: 2}
    4x4: {columns: 4, rows: 4}
  scalar: [f32, f16, f64]
exclude:
  - {scalar: f16, shape: [3x2, 3x4, 4x2, 4x4]}
  - {scalar: f64, shape: [2x3, 3x4, 4x2, 4x4]}
buffers:
  data: {type: "${scalar}", count: "${48 * count}", init: "random_bits(4) % 41 - 20 if i < ${32 * count} else 2000"}
