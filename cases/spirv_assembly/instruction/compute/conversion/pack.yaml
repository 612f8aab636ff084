description: The packing instructions of GLSL.std.450, on values inside and outside their range.
include: packed.inc.yaml
let:
  on: "%glsl Pack${name} %a"
  out_scalar: u32
  out_n: 1
  out_host: vec${n}<${field}>
  a: ${any_a} if i < 16 else 2.5 * random(1) - 1.25
  scaled: clamp(a, ${least}, 1) * ${scale}
  checks:
    - expect: {of: out, any_of: ["rint(${scaled} - 0.01)", "rint(${scaled} + 0.01)"]}
  half: (1, -1)[i // 2 % 2] * 2 ** (29.9 * random(1) - 14) * (i % 61 > 0)
  step: ulp(f16, a)
  half_checks:
    - expect: {of: out, any_of: ["floor(a / ${step}) * ${step}", "ceil(a / ${step}) * ${step}"]}
