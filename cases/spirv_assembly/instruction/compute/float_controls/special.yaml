description: Infinities, NaN and the sign of zero follow IEEE 754, also where a rewrite is tempting.
include: special.inc.yaml
let:
  decorations: OpDecorate %result NoContraction
  definitions: "%minus_zero = OpConstant ${T} -0.0"
params:
  operation:
    fadd: {op: OpFAdd, result: a + b, ulps: 1}
    fsub: {op: OpFSub, result: a - b, ulps: 1}
    fmul: {op: OpFMul, result: a * b, ulps: 1}
    fdiv:
      op: OpFDiv
      operand_type: ${at_most_f32}
      result: a / b
      valid: not (isfinite(a) and isfinite(b) and a and b) and (not isfinite(b) or abs(b) < 16384)
      a: 3 if 0 < abs(${edge_a}) < ${least_operand} else ${edge_a}
      b: 3 if 0 < abs(${edge_b}) < ${least_operand} else ${edge_b}
    fnegate: {op: OpFNegate, on: "%a", result: -a}
    plus_zero: {op: OpFAdd, on: "%a %zero", result: a + 0.0}
    minus_negative_zero: {op: OpFSub, on: "%a %minus_zero", result: a + 0.0}
    from_zero: {op: OpFSub, on: "%zero %a", result: 0.0 - a}
    times_zero: {op: OpFMul, on: "%a %zero", result: a * 0.0}
    minus_itself: {op: OpFSub, on: "%a %a", result: a - a}
  width: ${widths}
