description: Bit fields at constant places, which compilers turn into shifts, masks and byte extracts.
include: [bit_field.inc.yaml, ../constant_operands.inc.yaml]
let:
  b: (0, 0, 0, 0, 0, 8, 16, 24, 16, 1, 31, 32, 5, 7, 8, 13)[${k}]
  c: (0, 1, 8, 16, 32, 8, 8, 8, 16, 31, 1, 0, 0, 9, 16, 19)[${k}]
  constant: "${constant_b}\n${constant_c}"
  arguments: "%a_value %b_${k} %c_${k}"
params:
  form: {u32: {}, i32x2: {scalar: i32, n: 2}}
