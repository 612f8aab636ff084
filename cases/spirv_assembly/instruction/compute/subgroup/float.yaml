description: Reductions and scans of floats in a divergent branch. Their sums and products are exact in any order.
include: arithmetic.inc.yaml
params:
  op:
    # Adding one makes zeros of either sign the same bits.
    add: {instruction: FAdd, finish: "OpFAdd ${T} %one"}
    multiply: {instruction: FMul, identity: 1, c_values: "(3 if i % 11 == 0 else 1) * (1, -1)[random_bits(2) % 2]"}
    min: {instruction: FMin, better: OpFOrdLessThan, combine: "${keep_better}", needs_peer: "true", identity: 100}
    max: {instruction: FMax, better: OpFOrdGreaterThan, combine: "${keep_better}", needs_peer: "true", identity: -100}
  scan: ${scans}
  scalar: [f32, f16, f64]
exclude:
  - {scalar: [f16, f64], scan: [reduce, exclusive, clustered]}
let:
  flow: ${divergent}
  c_values: (random_bits(2) % 32 - 15.5) / 2
