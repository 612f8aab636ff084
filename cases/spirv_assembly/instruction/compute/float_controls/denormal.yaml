description: Subnormal results, kept under DenormPreserve and zero under DenormFlushToZero.
include: controls.inc.yaml
let:
  # Small multiples of 1/64 of the least normal number, so that every result is exact.
  small_a: (random_bits(1) % 256 - 128) / 64
  small_b: (random_bits(2) % 256 - 128) / 64
  a: ${least_normal} * (${small_a} + ${lift} * copysign(1, ${small_a}))
  b: ${least_normal} * (${small_b} + ${lift} * copysign(1, ${small_b}))
  checks:
    - expect: {of: out, equals: "${result} if abs(${result}) >= ${least_normal} or ${kept} else 0"}
params:
  denormals:
    preserve: {mode: DenormPreserve, kept: true, lift: 0}
    flush: {mode: DenormFlushToZero, kept: false, lift: 1}  # operands need not be flushed, so these are normal
  operation:
    fadd: {op: OpFAdd, result: a + b}
    fsub: {op: OpFSub, result: a - b}
    fmul: {op: OpFMul, b: "(0.25, -0.5, 0.75, 2)[i % 4]", result: a * b}
    fmax: {op: OpExtInst, on: "%glsl FMax %a %b", result: "max(a, b)"}
    less: {op: OpFOrdLessThan, code: "${compare}", c: 1, result: (a < b)}
  width: ${widths}
exclude:
  - {denormals: flush, operation: [fmax, less]}
