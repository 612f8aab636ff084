# Runs `code` on 6 tiles, for each shape that the device lists. Subgroups take the tiles in turn.
#
# A tile is an M by K matrix in `a`, a K by N one in `b`, and M by N ones in `c` and `out`. In memory each has
# room for a square of `side` by `side`. So every matrix has gaps, and those in `out` must stay 0.
#
# A family must give:
#   code       GLSL that stores the tile which begins at `start` in `result`
#   expected   the value at (`row`, `column`) of that tile, from the buffers a_values, b_values and c_values
params:
  matrix: cooperative_matrices
exclude:
  - {matrix.scope: Workgroup}
let:
  side: ${(max(M, N, K) // 16 + 1) * 16}  # Vulkan wants rows to lie a multiple of 16 bytes apart
  area: ${side * side}
  count: ${6 * area}
  out_type: ${result_type}
  out_glsl: ${result_glsl}
  declarations: ""

  # For expressions: where component `i` lies.
  start: (i - i % ${area})
  row: (i % ${area} // ${side})
  column: (i % ${side})
  inside: ${row} < ${M} and ${column} < ${N}

  # Vulkan leaves the order and the precision of a product's sums open. So the floats are whole numbers from
  # `least` to `most`, which is small enough for every sum to be exact.
  #
  # `host` is the type in a buffer, and `stored` turns the number `value` into it. Buffers have no types for
  # the last three, so they hold their bits.
  types:
    u8: &unsigned {host: u8, least: 0, most: 255, stored: "u8(${value})"}
    u16: {<<: *unsigned, host: u16, stored: "u16(${value})"}
    u32: {<<: *unsigned, host: u32, stored: "u32(${value})"}
    u64: {<<: *unsigned, host: u64, stored: "u64(${value})"}
    i8: &signed {host: i8, least: -128, most: 127, stored: "i8(${value})"}
    i16: {<<: *signed, host: i16, stored: "i16(${value})"}
    i32: {<<: *signed, host: i32, stored: "i32(${value})"}
    i64: {<<: *signed, host: i64, stored: "i64(${value})"}
    f16: &float {host: f16, least: -3, most: 3, stored: "${value}"}
    f32: {<<: *float, host: f32}
    f64: {<<: *float, host: f64}
    bf16: {host: u16, least: -1, most: 1, stored: "f32_bits(${value}) >> 16"}
    e5m2: {host: u8, least: -1, most: 1, stored: "f16_bits(${value}) >> 8"}
    e4m3: {host: u8, least: -1, most: 1, stored: "(0xb8, 0, 0x38)[${value} + 1]"}
  extensions:
    bf16: GL_EXT_bfloat16
    e5m2: GL_EXT_float_e5m2
    e4m3: GL_EXT_float_e4m3
  enable: "#extension ${extensions[name]} : enable"
  A: ${types[a_type]}
  B: ${types[b_type]}
  C: ${types[c_type]}
  Out: ${types[out_type]}
  a_numbers: ${A.least} + random_bits(1) % ${A.most - A.least + 1}
  b_numbers: ${B.least} + random_bits(2) % ${B.most - B.least + 1}
  c_numbers: ${C.least} + random_bits(3) % ${C.most - C.least + 1}
  # A loop over one item gives `value` its meaning inside `stored`.
  numbers_of:
    a: [a_values]
    b: [b_values]
    c: [c_values]
    out: [out_values]
shaders:
  main:
    target_env: vulkan1.2
    glsl: |
      #version 450
      #extension GL_KHR_cooperative_matrix : require
      #extension GL_KHR_memory_scope_semantics : require
      #extension GL_KHR_shader_subgroup_basic : require
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      ${enable for name in extensions}
      layout(local_size_x = 128) in;  // a multiple of every subgroup size
      layout(binding = 0) readonly buffer InA { ${a_glsl} a[]; };
      layout(binding = 1) readonly buffer InB { ${b_glsl} b[]; };
      layout(binding = 2) readonly buffer InC { ${c_glsl} c[]; };
      layout(binding = 3) writeonly buffer Out { ${out_glsl} result[]; };

      #define MatrixA coopmat<${a_glsl}, gl_ScopeSubgroup, ${M}, ${K}, gl_MatrixUseA>
      #define MatrixB coopmat<${b_glsl}, gl_ScopeSubgroup, ${K}, ${N}, gl_MatrixUseB>
      #define MatrixC coopmat<${c_glsl}, gl_ScopeSubgroup, ${M}, ${N}, gl_MatrixUseAccumulator>
      #define MatrixOut coopmat<${out_glsl}, gl_ScopeSubgroup, ${M}, ${N}, gl_MatrixUseAccumulator>
      const int ROWS = gl_CooperativeMatrixLayoutRowMajor, COLUMNS = gl_CooperativeMatrixLayoutColumnMajor;
      const uint SIDE = ${side};
      ${declarations}

      void main() {
        for (uint tile = gl_SubgroupID; tile < 3; tile += gl_NumSubgroups) {
          uint start = (3 * gl_WorkGroupID.x + tile) * ${area};
          ${code}
        }
      }
buffers:
  a_values: {type: i64, count: "${count}", init: "${a_numbers}"}
  b_values: {type: i64, count: "${count}", init: "${b_numbers}"}
  c_values: {type: i64, count: "${count}", init: "${c_numbers}"}
  out_values: {type: i64, count: "${count}", init: "(${expected}) if ${inside} else 0"}
  a: {type: "${A.host}", count: "${count}", init: "${A.stored for value in numbers_of.a}"}
  b: {type: "${B.host}", count: "${count}", init: "${B.stored for value in numbers_of.b}"}
  c: {type: "${C.host}", count: "${count}", init: "${C.stored for value in numbers_of.c}"}
  out: {type: "${Out.host}", count: "${count}", init: 0}
steps:
  - dispatch: {groups: 2, bind: {0: a, 1: b, 2: c, 3: out}}
  - expect: {of: out, equals: "${Out.stored for value in numbers_of.out}"}
