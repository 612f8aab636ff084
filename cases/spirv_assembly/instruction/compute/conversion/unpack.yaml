description: The unpacking instructions of GLSL.std.450.
include: packed.inc.yaml
let:
  on: "%glsl Unpack${name} %a"
  a_scalar: u32
  a_n: 1
  a_host: vec${n}<${field}>
  a: operand(${field}, 0, i + 240)
  result: max(a / ${scale}, -1)
  error: 2.5 * ${ulp}
  operand_type: f16
  half: ${any_a}
  half_checks:
    - expect: {of: out, equals: a}
