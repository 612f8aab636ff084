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
  t: [u32, u64, u16]
exclude:
  - t: [u64, u16]
    op: [isub, umod, srem, smod, not, and, or, xor, shift_right, not_equal, ugreater, sgreater, uless_equal,
         sless_equal, ugreater_equal, sgreater_equal]
  - {t: u16, op: [iadd, udiv, snegate, equal, uless]}
let:
  form: arithmetic
  arity: 2
  bits: ${8 * type.bytes}
  top: ${1 << bits - 1}
  xs: (0, -1, ${top}, ${top} - 1, 7, -100, 12345, 5, -77)
  ys: (1, -1, 3, -2, ${top}, 7, 12345, 9, -5)
  naturals: (0, 1, 2, ${top} - 1, 7, 100, 12345, 5, 77)
  counts: (1, 2, ${bits - 1}, 3, 7, ${bits // 2}, 4, 9, 5)
  x: ${t}(${xs}[i % 9])
  y: ${t}(${ys}[i % 9])
  sx: i${bits}(${x})
  sy: i${bits}(${y})
  operands:
    1: {low: "%x_low", high: "%x_high", last: "%x8"}
    2: {low: "%x_low %y_low", high: "%x_high %y_high", last: "%x8 %y8"}
  forms:
    arithmetic: |
      %low = OpSpecConstantOp %vec4 ${instruction} ${operands[arity].low} ; under test
      %high = OpSpecConstantOp %vec4 ${instruction} ${operands[arity].high} ; under test
      %last = OpSpecConstantOp %${t} ${instruction} ${operands[arity].last} ; under test
    comparison: |
      %bvec4 = OpTypeVector %bool 4
      %zero = OpConstant %${t} 0
      %one = OpConstant %${t} 1
      %zeros = OpConstantNull %vec4
      %ones = OpConstantComposite %vec4 %one %one %one %one
      %low_holds = OpSpecConstantOp %bvec4 ${instruction} %x_low %y_low ; under test
      %high_holds = OpSpecConstantOp %bvec4 ${instruction} %x_high %y_high ; under test
      %last_holds = OpSpecConstantOp %bool ${instruction} %x8 %y8 ; under test
      %low = OpSpecConstantOp %vec4 Select %low_holds %ones %zeros
      %high = OpSpecConstantOp %vec4 Select %high_holds %ones %zeros
      %last = OpSpecConstantOp %${t} Select %last_holds %one %zero
  x_id: OpDecorate %x${k} SpecId ${k}
  y_id: OpDecorate %y${k} SpecId ${10 + k}
  x_constant: "%x${k} = OpSpecConstant %${t} 1"
  y_constant: "%y${k} = OpSpecConstant %${t} 1"
  decorations: |
    ${x_id for k in range(9)}
    ${y_id for k in range(9)}
  specialization:
    0: ${t}(${xs}[0])
    1: ${t}(${xs}[1])
    2: ${t}(${xs}[2])
    3: ${t}(${xs}[3])
    4: ${t}(${xs}[4])
    5: ${t}(${xs}[5])
    6: ${t}(${xs}[6])
    7: ${t}(${xs}[7])
    8: ${t}(${xs}[8])
    10: ${t}(${ys}[0])
    11: ${t}(${ys}[1])
    12: ${t}(${ys}[2])
    13: ${t}(${ys}[3])
    14: ${t}(${ys}[4])
    15: ${t}(${ys}[5])
    16: ${t}(${ys}[6])
    17: ${t}(${ys}[7])
    18: ${t}(${ys}[8])
  definitions: |
    %k9 = OpConstant %u32 9
    %vec4 = OpTypeVector %${t} 4
    ${x_constant for k in range(9)}
    ${y_constant for k in range(9)}
    %x_low = OpSpecConstantComposite %vec4 %x0 %x1 %x2 %x3
    %x_high = OpSpecConstantComposite %vec4 %x4 %x5 %x6 %x7
    %y_low = OpSpecConstantComposite %vec4 %y0 %y1 %y2 %y3
    %y_high = OpSpecConstantComposite %vec4 %y4 %y5 %y6 %y7
    ${forms[form]}
  body: |
    %index = OpUMod %u32 %n %k9
    %component = OpBitwiseAnd %u32 %index %k3
    %from_low = OpVectorExtractDynamic %${t} %low %component
    %from_high = OpVectorExtractDynamic %${t} %high %component
    %is_low = OpULessThan %bool %index %k4
    %is_last = OpIEqual %bool %index %k8
    %from_vector = OpSelect %${t} %is_low %from_low %from_high
    %folded = OpSelect %${t} %is_last %last %from_vector
    %sum = OpIAdd %${t} %folded %a
    OpStore %out0 %sum
  expected: (${result}) + a
