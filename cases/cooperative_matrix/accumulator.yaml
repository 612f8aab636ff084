description: Arithmetic on the components of an accumulator, and moving it about.
include: tiles.inc.yaml
params:
  operation:
    add: {value_of: x + y, expected: "${x} + ${y}"}
    subtract: {value_of: x - y, expected: "${x} - ${y}"}
    multiply: {value_of: x * y, expected: "${x} * ${y}"}
    scale: {value_of: "x * ${c_glsl}(3)", expected: "3 * ${x}"}
    fill: {value_of: "MatrixC(${c_glsl}(tile + 1))", expected: "i // ${area} % 3 + 1"}
    # Which invocation holds which component is the driver's choice, so each gets the same treatment.
    by_component:
      before: for (int n = 0; n < x.length(); n++) x[n] = max(x[n], y[n]);
      value_of: x
      expected: max(${x}, ${y})
    in_a_loop:
      before: for (uint n = 0; n < tile; n++) x += y;
      value_of: x
      expected: ${x} + i // ${area} % 3 * ${y}
    through_workgroup_memory:
      declarations: shared ${c_glsl} kept[3 * ${N} * ${kept_side}];
      kept_side: ${(M + 15) // 16 * 16}
      before: |
        coopMatStore(y, kept, tile * ${N * kept_side}, ${kept_side}, COLUMNS);
        subgroupMemoryBarrierShared();
        subgroupBarrier();
        coopMatLoad(x, kept, tile * ${N * kept_side}, ${kept_side}, COLUMNS);
      value_of: x
      expected: ${y}
exclude:
  - {matrix.saturating: "true"}
  # These types have no arithmetic. As operands they come with accumulators that other shapes have too.
  - {matrix.c_type: [bf16, e4m3, e5m2]}
  - {matrix.a_type: [bf16, e4m3, e5m2]}
let:
  out_type: ${c_type}
  out_glsl: ${c_glsl}
  before: ""
  x: c_values
  y: c_values[${start} + ${column} * ${side} + ${row}]
  code: |
    MatrixC x, y;
    coopMatLoad(x, c, start, SIDE, ROWS);
    coopMatLoad(y, c, start, SIDE, COLUMNS);
    ${before}
    coopMatStore(${value_of}, result, start, SIDE, ROWS);
