description: OpSpecConstantOp on nine pairs of operands, as two vectors and a scalar.
include: ../kernel.inc.yaml
params:
  op:
    iadd: {instruction: IAdd, result: "${x} + ${y}"}
    isub: {instruction: ISub, result: "${x} - ${y}"}
    imul: {instruction: IMul, result: "${x} * ${y}"}
    udiv: {instruction: UDiv, result: "${x} // ${y}"}
    sdiv: {instruction: SDiv, result: "div(${sx}, ${sy})"}
    umod: {instruction: UMod, result: "${x} % ${y}"}
    srem: {instruction: SRem, result: "${x} % ${y}", xs: "${naturals}", ys: "${counts}"}
    smod: {instruction: SMod, result: "${x} % ${y}", xs: "${naturals}", ys: "${counts}"}
    snegate: {instruction: SNegate, result: "-${x}", arity: 1}
    not: {instruction: Not, result: "~${x}", arity: 1}
    and: {instruction: BitwiseAnd, result: "${x} & ${y}"}
    or: {instruction: BitwiseOr, result: "${x} | ${y}"}
    xor: {instruction: BitwiseXor, result: "${x} ^ ${y}"}
    shift_left: {instruction: ShiftLeftLogical, result: "${x} << ${y}", ys: "${counts}"}
    shift_right: {instruction: ShiftRightLogical, result: "${x} >> ${y}", ys: "${counts}"}
    shift_arithmetic: {instruction: ShiftRightArithmetic, result: "${sx} >> ${y}", ys: "${counts}"}
    equal: {instruction: IEqual, result: "${x} == ${y}", form: comparison}
    not_equal: {instruction: INotEqual, result: "${x} != ${y}", form: comparison}
    uless: {instruction: ULessThan, result: "${x} < ${y}", form: comparison}
    sless: {instruction: SLessThan, result: "${sx} < ${sy}", form: comparison}
    ugreater: {instruction: UGreaterThan, result: "${x} > ${y}", form: comparison}
    sgreater: {instruction: SGreaterThan, result: "${sx} > ${sy}", form: comparison}
    uless_equal: {instruction: ULessThanEqual, result: "${x} <= ${y}", form: comparison}
    sless_equal: {instruction: SLessThanEqual, result: "${sx} <= ${sy}", form: comparison}
    ugreater_equal: {instruction: UGreaterThanEqual, result: "${x} >= ${y}", form: comparison}
    sgreater_equal: {instruction: SGreaterThanEqual, result: "${sx} >= ${sy}", form: comparison}
  scalar: [u32, u64, u16]
exclude:
  - scalar: [u64, u16]
    op: [isub, umod, srem, smod, not, and, or, xor, shift_right, not_equal, ugreater, sgreater, uless_equal,
         sless_equal, ugreater_equal, sgreater_equal]
  - {scalar: u16, op: [iadd, udiv, snegate, equal, uless]}
let:
  form: arithmetic
  arity: 2
  bits: ${8 * type.bytes}
  top: ${1 << bits - 1}
  xs: (0, -1, ${top}, ${top} - 1, 7, -100, 12345, 5, -77)
  ys: (1, -1, 3, -2, ${top}, 7, 12345, 9, -5)
  naturals: (0, 1, 2, ${top} - 1, 7, 100, 12345, 5, 77)
  counts: (1, 2, ${bits - 1}, 3, 7, ${bits // 2}, 4, 9, 5)
  x: ${scalar}(${xs}[i % 9])
  y: ${scalar}(${ys}[i % 9])
  sx: i${bits}(${x})
  sy: i${bits}(${y})
  operands:
    1: {low: "%x_low", high: "%x_high", last: "%x8"}
    2: {low: "%x_low %y_low", high: "%x_high %y_high", last: "%x8 %y8"}
  forms:
    arithmetic: |
      %low = OpSpecConstantOp %vec4 ${instruction} ${operands[arity].low} ; under test
      %high = OpSpecConstantOp %vec4 ${instruction} ${operands[arity].high} ; under test
      %last = OpSpecConstantOp ${T} ${instruction} ${operands[arity].last} ; under test
    comparison: |
      %bvec4 = OpTypeVector %bool 4
      %zero = OpConstant ${T} 0
      %one = OpConstant ${T} 1
      %zeros = OpConstantNull %vec4
      %ones = OpConstantComposite %vec4 %one %one %one %one
      %low_holds = OpSpecConstantOp %bvec4 ${instruction} %x_low %y_low ; under test
      %high_holds = OpSpecConstantOp %bvec4 ${instruction} %x_high %y_high ; under test
      %last_holds = OpSpecConstantOp %bool ${instruction} %x8 %y8 ; under test
      %low = OpSpecConstantOp %vec4 Select %low_holds %ones %zeros
      %high = OpSpecConstantOp %vec4 Select %high_holds %ones %zeros
      %last = OpSpecConstantOp ${T} Select %last_holds %one %zero
  x_id: OpDecorate %x${k} SpecId ${k}
  y_id: OpDecorate %y${k} SpecId ${10 + k}
  x_constant: "%x${k} = OpSpecConstant ${T} 1"
  y_constant: "%y${k} = OpSpecConstant ${T} 1"
  decorations: |
    ${x_id for k in range(9)}
    ${y_id for k in range(9)}
  specialization:
    0: ${scalar}(${xs}[0])
    1: ${scalar}(${xs}[1])
    2: ${scalar}(${xs}[2])
    3: ${scalar}(${xs}[3])
    4: ${scalar}(${xs}[4])
    5: ${scalar}(${xs}[5])
    6: ${scalar}(${xs}[6])
    7: ${scalar}(${xs}[7])
    8: ${scalar}(${xs}[8])
    10: ${scalar}(${ys}[0])
    11: ${scalar}(${ys}[1])
    12: ${scalar}(${ys}[2])
    13: ${scalar}(${ys}[3])
    14: ${scalar}(${ys}[4])
    15: ${scalar}(${ys}[5])
    16: ${scalar}(${ys}[6])
    17: ${scalar}(${ys}[7])
    18: ${scalar}(${ys}[8])
  definitions: |
    %u32_9 = OpConstant %u32 9
    %vec4 = OpTypeVector ${T} 4
    ${x_constant for k in range(9)}
    ${y_constant for k in range(9)}
    %x_low = OpSpecConstantComposite %vec4 %x0 %x1 %x2 %x3
    %x_high = OpSpecConstantComposite %vec4 %x4 %x5 %x6 %x7
    %y_low = OpSpecConstantComposite %vec4 %y0 %y1 %y2 %y3
    %y_high = OpSpecConstantComposite %vec4 %y4 %y5 %y6 %y7
    ${forms[form]}
  body: |
    %index = OpUMod %u32 %global %u32_9
    %component = OpBitwiseAnd %u32 %index %u32_3
    %from_low = OpVectorExtractDynamic ${T} %low %component
    %from_high = OpVectorExtractDynamic ${T} %high %component
    %is_low = OpULessThan %bool %index %u32_4
    %is_last = OpIEqual %bool %index %u32_8
    %from_vector = OpSelect ${T} %is_low %from_low %from_high
    %folded = OpSelect ${T} %is_last %last %from_vector
    %sum = OpIAdd ${T} %folded %a
    OpStore %out0 %sum
  expected: (${result}) + a
