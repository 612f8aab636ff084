# Integers of `w` bits. The module's types are unsigned, since the instruction alone decides how bits are read.
include: ../elementwise.inc.yaml
let:
  scalar: u${w}
  widths: {8: {w: 8}, 16: {w: 16}, 32: {w: 32}, 64: {w: 64}}
  sign_bit: (1 << (${w} - 1))

  # For `result`: the operands read as signed, and as unsigned.
  sa: i${w}(a)
  sb: i${w}(b)
  sc: i${w}(c)
  ua: u${w}(a)
  ub: u${w}(b)

  # Operand values. The first 256 of `any_a` and `any_b` are every pair of edge values, and the rest are seeded.
  any_a: operand(${a_scalar}, 0, ${a_index})
  any_b: operand(${b_scalar}, 1, ${b_index})
  any_c: operand(${c_scalar}, 2, ${c_index} + 256)
  nonzero_b: (${any_b} or 7)
  shift_b: ${any_b} % ${w}
