description: >-
  The functions of GLSL.std.450 that take 16 and 32 bits. Where Vulkan says that precision is inherited from
  a formula, `error` is a bound on that formula's.
include: float.inc.yaml
let:
  op: OpExtInst
  on: "%glsl ${name} %a"
  a: ${moderate_a}
  signed_unit: (1, -1)[i // 3 % 2] * ${zero_to_one}
  range: ${formats[scalar].max_exponent} * (1, 0.1)[i % 2]  # of exp2
  sin_error: ${formats[scalar].sin_error}
  atan_error: ${formats[scalar].atan_ulps} * ${epsilon}  # relative
  exp_error: (${formats[scalar].exp_ulps} + 2 * abs(a)) * ${epsilon}  # relative
  log_error: (${formats[scalar].log_error} + 3 * ${epsilon} * abs(${result}))
  # What the error of sqrt(1 - a * a) does to the angle.
  leg_error: 1.1 * abs(a) * ${epsilon} * (2 / sqrt(1 - a * a) + 5)
params:
  function:
    radians: {name: Radians, result: radians(a), error: "2.1 * ${epsilon} * abs(${result})"}
    degrees: {name: Degrees, result: degrees(a), error: "2.1 * ${epsilon} * abs(${result})"}
    sin: {name: Sin, a: "3.14 * ${signed_unit}", result: sin(a), error: "${sin_error}"}
    cos: {name: Cos, a: "3.14 * ${signed_unit}", result: cos(a), error: "${sin_error}"}
    tan:
      name: Tan
      a: 3.14 * ${signed_unit}
      valid: abs(cos(a)) > 8 * ${sin_error}
      result: tan(a)
      error: (1 + abs(tan(a))) * (${sin_error} / (abs(cos(a)) - ${sin_error}) + 3 * ${epsilon})
    asin: &inverse
      name: Asin
      a: 0.99 * ${signed_unit}
      result: asin(a)
      # An ULP at 0 is a subnormal, and not 0.
      error: ${atan_error} * abs(${result}) + ${leg_error} + ${least_normal}
    acos: {<<: *inverse, name: Acos, result: acos(a)}
    atan: {name: Atan, a: "${any_a}", result: atan(a), error: "${formats[scalar].atan_ulps} * ${ulp}"}
    atan2:
      on: "%glsl Atan2 %a %b"
      b: ${moderate_b} if a else abs(${moderate_b}) or 1  # left of the origin, the sign of a zero would matter
      result: atan2(a, b)
      error: ${formats[scalar].atan_ulps} * ${ulp}
    sinh: {name: Sinh, result: sinh(a), error: "(${exp_error} + 2.1 * ${epsilon}) * cosh(a)"}
    cosh: {name: Cosh, result: cosh(a), error: "(${exp_error} + 2.1 * ${epsilon}) * cosh(a)"}
    tanh: {name: Tanh, result: tanh(a), error: "1.1 * (${exp_error} + 5 * ${epsilon}) * (1 + abs(tanh(a)))"}
    asinh:
      name: Asinh
      drift: ${epsilon} * (7 * hypot(a, 1) / (a + hypot(a, 1)) + 1)  # relative, of the logarithm's argument
      valid: ${drift} < 0.25
      result: asinh(a)
      error: 1.2 * ${drift} + ${log_error}
    acosh:
      name: Acosh
      a: 1.0625 + abs(${moderate_a})
      result: acosh(a)
      error: ${epsilon} * (2 * a / sqrt(a * a - 1) + 7) + ${log_error}
    atanh:
      name: Atanh
      a: 0.95 * ${signed_unit}
      result: atanh(a)
      error: 3.5 * ${epsilon} * (1 + abs(a)) / (1 + a) + ${log_error}
    exp: &exponential
      name: Exp
      a: 0.69 * ${range} * ${signed_unit}
      result: exp(a)
      error: (${formats[scalar].exp_ulps} + 2 * abs(a)) * ${ulp}
    exp2: {<<: *exponential, name: Exp2, a: "${range} * ${signed_unit}", result: exp2(a)}
    log: &logarithm
      name: Log
      a: abs(${any_a}) or 2
      result: log(a)
      error: ${formats[scalar].log_error} if 0.5 <= a <= 2 else 3 * ${ulp}
    log2: {<<: *logarithm, name: Log2, result: log2(a)}
    pow:
      on: "%glsl Pow %a %b"
      a: abs(${moderate_a}) or 5
      b: ${moderate_b} / 2
      power: abs(b * log2(a))
      drift: (abs(b) * ${formats[scalar].log_error} + 4.1 * ${epsilon} * ${power})  # of the exponent
      result: pow(a, b)
      error: pow(a, b) * (exp2(${drift}) * (1 + (${formats[scalar].exp_ulps} + 1 + 2.1 * ${power}) * ${epsilon}) - 1)
  form:
    16x2: {w: 16, n: 2}
    32: {w: 32}
    32x4: {w: 32, n: 4}
