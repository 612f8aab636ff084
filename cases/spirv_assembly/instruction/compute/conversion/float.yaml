description: A float takes another width's precision, and becomes one of its two neighbours there.
include: ../float/float.inc.yaml
let:
  on: "%a"
  op: OpFConvert
  out_scalar: ${to}
  other_scalar: ${to}
  precision: ${to}
  step: ulp(${to}, a)
  # Over the narrower type's range: its own values, ties between them, and others.
  narrow: ${to}
  base: ${narrow}((1, -1)[i % 2] * 2 ** ((2 * random(5) - 1) * ${formats[narrow].max_exponent}))
  a: ${any_a} if i < 16 else ${base} + ulp(${narrow}, ${base}) * (0, 0.5, random(6))[i % 3]
  below: floor(a / ${step}) * ${step}
  above: ceil(a / ${step}) * ${step}
  neighbours: ["${below}", "${above}", "a * 0 if abs(a) < ${least_normal} else ${above}"]
  valid: abs(a) <= ${greatest}
  checks:
    - expect: {of: out, any_of: "${neighbours}", where: "${valid}"}
params:
  conversion:
    16_to_32: &widening {w: 16, to: f32, narrow: f16}
    16_to_64: {<<: *widening, to: f64}
    32_to_64: {w: 32, to: f64, narrow: f32}
    32_to_16: {w: 32, to: f16}
    64_to_16: {w: 64, to: f16}
    64_to_32: {w: 64, to: f32}
    quantize:
      w: 32
      to: f16
      op: OpQuantizeToF16
      out_scalar: f32
      other_scalar: f32
      # What is too small for a normal half must become zero.
      valid: abs(a) <= ${greatest} and not ${least_normal} * (1 - ${epsilon}) < abs(a) < ${least_normal}
      neighbours: ["${below} * (abs(a) >= ${least_normal})", "${above} * (abs(a) >= ${least_normal})"]
  n: [1, 3]
