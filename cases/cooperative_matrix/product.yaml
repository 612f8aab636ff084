description: A * B + C, with each matrix in either layout. Where the shape saturates, C is near the end of its range.
include: tiles.inc.yaml
params:
  layout:
    row_major: {a_order: ROWS, b_order: ROWS, c_order: ROWS}
    column_major: {a_order: COLUMNS, b_order: COLUMNS, c_order: COLUMNS}
    mixed: {a_order: ROWS, b_order: COLUMNS, c_order: ROWS}
let:
  # How far apart two rows, and two columns, are in memory.
  steps: {ROWS: {row: "${side}", column: 1}, COLUMNS: {row: 1, column: "${side}"}}
  a_at: a_values[${start} + ${row} * ${steps[a_order].row} + k * ${steps[a_order].column}]
  b_at: b_values[${start} + k * ${steps[b_order].row} + ${column} * ${steps[b_order].column}]
  c_at: c_values[${start} + ${row} * ${steps[c_order].row} + ${column} * ${steps[c_order].column}]
  sum: sum(${a_at} * ${b_at} for k in range(${K})) + ${c_at}

  accumulation: ${ways[saturating]}
  ways:
    "false": {operands: "", expected: "${sum}", c: "${C.least} + random_bits(3) % ${C.most - C.least + 1}"}
    "true":
      operands: ", gl_MatrixOperandsSaturatingAccumulation"
      expected: clamp(${sum}, ${ranges[out_type].least}, ${ranges[out_type].most})
      c: (${ranges[c_type].least} + random_bits(3) % 50000, ${ranges[c_type].most} - random_bits(3) % 2 ** (i % 22))[i % 2]
  ranges: {i32: {least: -2147483648, most: 2147483647}, u32: {least: 0, most: 4294967295}}
  c_numbers: ${accumulation.c}
  expected: ${accumulation.expected}
  code: |
    MatrixA left;
    MatrixB right;
    MatrixC addend;
    coopMatLoad(left, a, start, SIDE, ${a_order});
    coopMatLoad(right, b, start, SIDE, ${b_order});
    coopMatLoad(addend, c, start, SIDE, ${c_order});
    coopMatStore(coopMatMulAdd(left, right, addend${accumulation.operands}), result, start, SIDE, ROWS);
  # GLSL gives the product the type of C.
  out_type: ${c_type}
  out_glsl: ${c_glsl}
exclude:
  - {matrix.saturating: "true", matrix.c_type: [i8, u8, i16, u16, i64, u64]}
