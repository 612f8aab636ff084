# The core instructions on floats, and those of GLSL.std.450 that take every width.
include: float.inc.yaml
let:
  # Halves, and their neighbours, up to where the type has no fractions left.
  halves: (1, -1)[i % 2] * (floor(2 ** (random(5) * (2 - log2(${epsilon})) - 1)) / 2)
  near_halves: (${any_a} if i < 256 else clamp(${halves} * (1 + (0, 0, ${epsilon}, -${epsilon} / 2)[i // 2 % 4]), -${greatest}, ${greatest}))
  # A quotient so near a whole number that it may be rounded across it allows almost any remainder.
  clear_of_whole: a == 0 or abs(a / b - rint(a / b)) > 4 * ${epsilon} * abs(a / b)
params:
  instruction:
    fnegate: {op: OpFNegate, on: "%a", result: -a, operands: 1}
    fadd: {op: OpFAdd, result: a + b, error: "${rounding_error}", host_rounded: "${host_rounded_sum}"}
    fsub: {op: OpFSub, result: a - b, error: "${rounding_error}", host_rounded: "${host_rounded_difference}"}
    fmul: {op: OpFMul, result: a * b, error: "${rounding_error}", host_rounded: "${host_rounded_product}"}
    fdiv:
      op: OpFDiv
      precision: ${at_most_f32}
      operand_type: ${at_most_f32}
      b: (${any_b} if 0 < abs(${any_b}) <= 1 / ${least_normal} else 3)
      result: a / b
      error: 2.5 * ${ulp}
    frem: &remainder
      op: OpFRem
      precision: ${at_most_f32}
      a: ${moderate_a}
      b: (${moderate_b} or 5)
      valid: ${clear_of_whole}
      result: fmod(a, b)
      error: 2 * ${epsilon} * (abs(a) + abs(b)) + ${least_normal}
    fmod: {<<: *remainder, op: OpFMod, result: a % b}

    ordequal: &compare {op: OpFOrdEqual, result: c * (a == b), code: "${compare}", c: i + 1}
    ordnotequal: {<<: *compare, op: OpFOrdNotEqual, result: c * (a != b)}
    ordless: {<<: *compare, op: OpFOrdLessThan, result: c * (a < b)}
    ordlessequal: {<<: *compare, op: OpFOrdLessThanEqual, result: c * (a <= b)}
    ordgreater: {<<: *compare, op: OpFOrdGreaterThan, result: c * (a > b)}
    ordgreaterequal: {<<: *compare, op: OpFOrdGreaterThanEqual, result: c * (a >= b)}

    fabs: &unary {op: OpExtInst, on: "%glsl FAbs %a", result: abs(a), operands: 1}
    fsign: {<<: *unary, on: "%glsl FSign %a", result: sign(a)}
    floor: &rounding {<<: *unary, on: "%glsl Floor %a", a: "${near_halves}", result: floor(a)}
    ceil: {<<: *rounding, on: "%glsl Ceil %a", result: ceil(a)}
    trunc: {<<: *rounding, on: "%glsl Trunc %a", result: trunc(a)}
    round_even: {<<: *rounding, on: "%glsl RoundEven %a", result: rint(a)}
    round:
      <<: *rounding
      on: "%glsl Round %a"
      result: a if abs(a - trunc(a)) == 0.5 else rint(a)
      error: 0.5 * (abs(a - trunc(a)) == 0.5)
    fract: {<<: *rounding, on: "%glsl Fract %a", result: fract(a), error: "${rounding_error}", host_rounded: -1 < a < 0}
    sqrt:
      <<: *unary
      on: "%glsl Sqrt %a"
      precision: ${at_most_f32}
      operand_type: ${at_most_f32}
      a: abs(${any_a}) or 4
      result: sqrt(a)
      error: 4.6 * ${epsilon} * sqrt(a)
    inverse_sqrt:
      <<: *unary
      on: "%glsl InverseSqrt %a"
      precision: ${at_most_f32}
      operand_type: ${at_most_f32}
      a: abs(${any_a}) or 4
      result: 1 / sqrt(a)
      error: 2 * ${ulp}
    fmin: {op: OpExtInst, on: "%glsl FMin %a %b", result: "min(a, b)"}
    fmax: {op: OpExtInst, on: "%glsl FMax %a %b", result: "max(a, b)"}
    nmin: {op: OpExtInst, on: "%glsl NMin %a %b", result: "min(a, b)"}
    nmax: {op: OpExtInst, on: "%glsl NMax %a %b", result: "max(a, b)"}
    fclamp: &clamp {op: OpExtInst, on: "%glsl FClamp %a %b %c", c: "max(b, ${moderate_c})", result: "clamp(a, b, c)"}
    nclamp: {<<: *clamp, on: "%glsl NClamp %a %b %c"}
    step: {op: OpExtInst, on: "%glsl Step %a %b", result: b >= a}
    fma:
      op: OpExtInst
      on: "%glsl Fma %a %b %c"
      a: ${moderate_a}
      b: ${moderate_b}
      c: ${moderate_c}
      result: a * b + c
      error: 3 * ${epsilon} * (abs(a * b) + abs(c))
    fmix:
      op: OpExtInst
      on: "%glsl FMix %a %b %c"
      a: ${moderate_a}
      b: ${moderate_b}
      c: ${zero_to_one}
      result: a * (1 - c) + b * c
      error: 4 * ${epsilon} * (abs(a) + abs(a * c) + abs(b * c)) + 2 * ${least_normal}
    smooth_step:
      op: OpExtInst
      on: "%glsl SmoothStep %a %b %c"
      precision: ${at_most_f32}
      a: ${moderate_a} / 4
      b: 2.5 + abs(${moderate_b})
      c: a + (1.5 * ${zero_to_one} - 0.25) * (b - a)
      t: clamp((c - a) / (b - a), 0, 1)
      result: ${t} ** 2 * (3 - 2 * ${t})
      # The error of t, times the greatest slope, and that of the polynomial.
      error: ${epsilon} * (1.5 * 6 * (abs(a) + abs(b) + abs(c)) / (b - a) + 15)
