description: An integer becomes a float, correctly rounded in either direction.
include: ../float/float.inc.yaml
let:
  a_scalar: ${sign}${from}
  other_scalar: ${a_scalar}
  on: "%a"
  # Every other value lies halfway between two floats, or one away from that. `tie` is the bit that is worth
  # half an ULP of the float, or 1 if the float holds the integer exactly.
  whole: operand(${a_scalar}, 0, i // 2 + 240)
  tie: (1 << max(0, find_msb(abs(${whole})) + int(log2(${epsilon})) - 1))
  any_whole: ${a_scalar}((${whole} & -${tie} | ${tie}) + i // 2 % 3 - 1 if i % 2 else ${whole})
  a: rem(${any_whole}, 65505) if ${w} == 16 else ${any_whole}
  b: 0
  result: a
  error: ${rounding_error}
params:
  instruction:
    signed: {op: OpConvertSToF, sign: i}
    unsigned: {op: OpConvertUToF, sign: u}
  from: [8, 16, 32, 64]
  form:
    f16x2: {w: 16, n: 2}
    f32: {w: 32}
    f32x3: {w: 32, n: 3}
    f64: {w: 64}
exclude:
  - {from: [8, 16, 64], form: f32x3}
