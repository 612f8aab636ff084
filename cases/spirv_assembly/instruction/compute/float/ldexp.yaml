description: Scaling by a power of two, whose exponent is an integer of any width.
include: float.inc.yaml
let:
  op: OpExtInst
  on: "%glsl Ldexp %a %b"
  b_scalar: i32
  other_scalar: ${b_scalar}
  limit: ${formats[scalar].max_exponent}
  wanted: (0, 1, -1, ${limit} + 1, -${limit})[i // 16] if i < 80 else int((2 * random(6) - 1) * ${limit})
  # A result that is too large for the type is undefined.
  b: min(${wanted}, ${limit} + 2 - exponent(a))
  result: ldexp(a, b)
  error: ${ulp} if 0 < abs(${result}) < ${least_normal} else 0
params:
  form:
    16x2: {w: 16, n: 2}
    32: {w: 32}
    32x3: {w: 32, n: 3}
    64: {w: 64}
    16_by_8: {w: 16, b_scalar: i8}
    32x2_by_64: {w: 32, n: 2, b_scalar: i64}
