description: Under a rounding mode, a correctly rounded result is one value.
include: controls.inc.yaml
let:
  # Sizes so near each other that `result` is exact in 64 bits.
  a: ${moderate_a}
  b: ${moderate_b}
  step: ulp(${scalar}, ${result})
  wider: {16: f32, 32: f64}
  checks:
    - expect:
        of: out
        equals: ${round}((${result}) / ${step}) * ${step}
        where: (${result}) == 0 or abs(${result}) >= ${least_normal}
params:
  rounding:
    rte: {mode: RoundingModeRTE, round: rint}
    rtz: {mode: RoundingModeRTZ, round: trunc}
  operation:
    fadd: {op: OpFAdd, result: a + b}
    fsub: {op: OpFSub, result: a - b}
    fmul: {op: OpFMul, result: a * b}
    from_signed: &whole {op: OpConvertSToF, on: "%a", a_scalar: i32, a: "i32(random_bits(1)) >> 32 - ${w} + i % 6", result: a}
    from_unsigned: {<<: *whole, op: OpConvertUToF, a_scalar: u32, a: "min(u32(random_bits(1)) >> 32 - ${w} + i % 6, int(${greatest}))"}
    from_wider:
      op: OpFConvert
      on: "%a"
      a_scalar: ${wider[w]}
      other_scalar: ${a_scalar}
      # Ties, and values so near them that rounding twice would show.
      a: ${scalar}(${moderate_c}) + ulp(${scalar}, ${moderate_c}) * (0.5, 0.4995, 0.5005, random(5))[i % 4]
      result: a
  w: [16, 32]
