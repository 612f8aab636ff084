description: From one width of integer to another. The instruction, not the operand's type, says how to extend.
include: ../integer/integer.inc.yaml
let:
  on: "%a"
  out_scalar: u${to}
  other_scalar: ${out_scalar}
  n: ${sizes[to]}
  sizes: {8: 4, 16: 2, 32: 1, 64: 3}
params:
  instruction:
    sconvert: {op: OpSConvert, scalar: "u${w}", result: "${sa}"}
    uconvert: {op: OpUConvert, scalar: "i${w}", result: "${ua}"}
  w: [8, 16, 32, 64]
  to: [8, 16, 32, 64]
exclude: [{w: 8, to: 8}, {w: 16, to: 16}, {w: 32, to: 32}, {w: 64, to: 64}]
