description: An A or a B matrix that is loaded by rows and stored by columns comes out transposed.
include: tiles.inc.yaml
params:
  use:
    a: {Matrix: MatrixA, rows: "${M}", columns: "${K}", out_type: "${a_type}", out_glsl: "${a_glsl}"}
    b: {Matrix: MatrixB, rows: "${K}", columns: "${N}", out_type: "${b_type}", out_glsl: "${b_glsl}"}
exclude:
  - {matrix.saturating: "true"}
let:
  inside: ${row} < ${columns} and ${column} < ${rows}
  expected: ${use}_values[${start} + ${column} * ${side} + ${row}]
  code: |
    ${Matrix} matrix;
    coopMatLoad(matrix, ${use}, start, SIDE, ROWS);
    coopMatStore(matrix, result, start, SIDE, COLUMNS);
