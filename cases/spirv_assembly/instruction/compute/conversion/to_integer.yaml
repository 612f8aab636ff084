description: A float is cut towards zero, from the least value that the integer holds to the greatest.
include: ../float/float.inc.yaml
let:
  out_scalar: ${sign}${to}
  other_scalar: ${out_scalar}
  precision: ${scalar}
  on: "%a"
  whole: operand(${out_scalar}, 0, i // 2 + 240)
  # Where rounding takes a value out of range, the float before it stands in.
  wanted: clamp(${whole} + (0, 0.5, 0, 0.999)[i % 4] * (sign(${whole}) or 1), -${greatest}, ${greatest})
  a: ${wanted} if ${least} <= ${scalar}(${wanted}) < ${end} else ${wanted} * (1 - ${epsilon})
  b: 0
  checks:
    - expect: {of: out, equals: int(a)}
params:
  instruction:
    signed: {op: OpConvertFToS, sign: i, least: "-${end}", end: "2 ** (${to} - 1)"}
    unsigned: {op: OpConvertFToU, sign: u, least: 0, end: "2 ** ${to}"}
  to: [8, 16, 32, 64]
  form:
    f16x2: {w: 16, n: 2}
    f32: {w: 32}
    f32x3: {w: 32, n: 3}
    f64: {w: 64}
exclude:
  - {to: [8, 16, 64], form: f32x3}
