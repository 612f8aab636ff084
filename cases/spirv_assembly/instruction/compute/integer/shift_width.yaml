description: A shift whose count has another width than the value.
include: integer.inc.yaml
let: {n: 2, b_scalar: "u${count_width}", other_scalar: "${b_scalar}", b: "(i // 16 if i < 256 else i) % ${w}"}
params:
  instruction:
    left: {op: OpShiftLeftLogical, result: a << b}
    right_logical: {op: OpShiftRightLogical, result: a >> b}
    right_arithmetic: {op: OpShiftRightArithmetic, result: "${sa} >> b"}
  widths:
    8_by_32: {w: 8, count_width: 32}
    16_by_64: {w: 16, count_width: 64}
    32_by_8: {w: 32, count_width: 8}
    64_by_16: {w: 64, count_width: 16}
    64_by_32: {w: 64, count_width: 32}
