# The integer instructions, on operands for which it is defined.
include: integer.inc.yaml
let:
  compare: |
    %holds = ${op} ${Bool} %a %b
    %result = OpSelect ${Out} %holds %c %zero
  members: |
    %both = ${op} %pair %a %b
    %low = OpCompositeExtract ${Out} %both 0
    %high = OpCompositeExtract ${Out} %both 1
    %result = OpISub ${Out} %low %high
  mixed: (${low}) - (${high})
  pair: "%pair = OpTypeStruct ${T} ${T}"
  mark: ${c_index} % 127 + 1
params:
  instruction:
    iadd: {op: OpIAdd, result: a + b}
    isub: {op: OpISub, result: a - b}
    imul: {op: OpIMul, result: a * b}
    snegate: {op: OpSNegate, on: "%a", result: -a, operands: 1}
    udiv: {op: OpUDiv, b: "${nonzero_b}", result: a // b, signedness: unsigned}
    umod: {op: OpUMod, b: "${nonzero_b}", result: a % b, signedness: unsigned}
    sdiv:
      op: OpSDiv
      a: ${any_a} + (u${w}(${any_a}) == ${sign_bit} and i${w}(${any_b}) == -1)
      b: ${nonzero_b}
      result: div(${sa}, ${sb})
    # Without maintenance8, Vulkan defines these two for no negative operand.
    srem: {op: OpSRem, a: "${any_a} % ${sign_bit}", b: "${any_b} % ${sign_bit} or 7", result: a % b}
    smod: {op: OpSMod, a: "${any_a} % ${sign_bit}", b: "${any_b} % ${sign_bit} or 7", result: a % b}

    iaddcarry: &wide
      {op: OpIAddCarry, low: a + b, high: "a + b >> ${w}", result: "${mixed}", code: "${members}", definitions: "${pair}", signedness: unsigned}
    isubborrow: {<<: *wide, op: OpISubBorrow, low: a - b, high: a < b}
    umulextended: {<<: *wide, op: OpUMulExtended, low: a * b, high: "a * b >> ${w}"}
    smulextended: {<<: *wide, op: OpSMulExtended, low: a * b, high: "${sa} * ${sb} >> ${w}"}

    and: {op: OpBitwiseAnd, result: a & b}
    or: {op: OpBitwiseOr, result: a | b}
    xor: {op: OpBitwiseXor, result: a ^ b}
    not: {op: OpNot, on: "%a", result: ~a, operands: 1}
    shift_left: {op: OpShiftLeftLogical, b: "${shift_b}", result: a << b}
    shift_right_logical: {op: OpShiftRightLogical, b: "${shift_b}", result: "${ua} >> b"}
    shift_right_arithmetic: {op: OpShiftRightArithmetic, b: "${shift_b}", result: "${sa} >> b"}
    bit_count: {op: OpBitCount, on: "%a", result: "bit_count(${ua})", operands: 1, only: 32}
    bit_reverse: {op: OpBitReverse, on: "%a", result: "bit_reverse(u32, a)", operands: 1, only: 32}

    iequal: &compare {op: OpIEqual, result: "c * (${ua} == ${ub})", code: "${compare}", c: "${mark}"}
    inotequal: {<<: *compare, op: OpINotEqual, result: "c * (${ua} != ${ub})"}
    uless: {<<: *compare, op: OpULessThan, result: "c * (${ua} < ${ub})"}
    ulessequal: {<<: *compare, op: OpULessThanEqual, result: "c * (${ua} <= ${ub})"}
    ugreater: {<<: *compare, op: OpUGreaterThan, result: "c * (${ua} > ${ub})"}
    ugreaterequal: {<<: *compare, op: OpUGreaterThanEqual, result: "c * (${ua} >= ${ub})"}
    sless: {<<: *compare, op: OpSLessThan, result: "c * (${sa} < ${sb})"}
    slessequal: {<<: *compare, op: OpSLessThanEqual, result: "c * (${sa} <= ${sb})"}
    sgreater: {<<: *compare, op: OpSGreaterThan, result: "c * (${sa} > ${sb})"}
    sgreaterequal: {<<: *compare, op: OpSGreaterThanEqual, result: "c * (${sa} >= ${sb})"}

    sabs: &unary {op: OpExtInst, on: "%glsl SAbs %a", result: "abs(${sa})", operands: 1}
    ssign: {<<: *unary, on: "%glsl SSign %a", result: "sign(${sa})"}
    find_ilsb: {<<: *unary, on: "%glsl FindILsb %a", result: find_lsb(a), only: 32}
    find_umsb: {<<: *unary, on: "%glsl FindUMsb %a", result: "find_msb(${ua})", only: 32}
    find_smsb: {<<: *unary, on: "%glsl FindSMsb %a", result: "find_msb(max(${sa}, ~${sa}))", only: 32}
    umin: {op: OpExtInst, on: "%glsl UMin %a %b", result: "min(${ua}, ${ub})"}
    umax: {op: OpExtInst, on: "%glsl UMax %a %b", result: "max(${ua}, ${ub})"}
    smin: {op: OpExtInst, on: "%glsl SMin %a %b", result: "min(${sa}, ${sb})"}
    smax: {op: OpExtInst, on: "%glsl SMax %a %b", result: "max(${sa}, ${sb})"}
    uclamp:
      op: OpExtInst
      on: "%glsl UClamp %a %b %c"
      c: ${c_scalar}(max(${ub}, u${w}(${any_c})))
      result: clamp(${ua}, ${ub}, u${w}(c))
      operands: 3
    sclamp:
      op: OpExtInst
      on: "%glsl SClamp %a %b %c"
      c: ${c_scalar}(max(${sb}, i${w}(${any_c})))
      result: clamp(${sa}, ${sb}, ${sc})
      operands: 3
