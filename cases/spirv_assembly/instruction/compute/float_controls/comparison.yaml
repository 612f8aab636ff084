description: Ordered and unordered comparisons, with NaN and infinities among the operands.
include: special.inc.yaml
let:
  code: ${compare}
  unordered: isnan(a) or isnan(b)
  checks:
    - expect: {of: out, equals: "c if ${holds} else 0"}
params:
  instruction:
    ordequal: {op: OpFOrdEqual, holds: a == b}
    ordnotequal: {op: OpFOrdNotEqual, holds: a < b or a > b}
    ordless: {op: OpFOrdLessThan, holds: a < b}
    ordlessequal: {op: OpFOrdLessThanEqual, holds: a <= b}
    ordgreater: {op: OpFOrdGreaterThan, holds: a > b}
    ordgreaterequal: {op: OpFOrdGreaterThanEqual, holds: a >= b}
    unordequal: {op: OpFUnordEqual, holds: "${unordered} or a == b"}
    unordnotequal: {op: OpFUnordNotEqual, holds: "${unordered} or a != b"}
    unordless: {op: OpFUnordLessThan, holds: "${unordered} or a < b"}
    unordlessequal: {op: OpFUnordLessThanEqual, holds: "${unordered} or a <= b"}
    unordgreater: {op: OpFUnordGreaterThan, holds: "${unordered} or a > b"}
    unordgreaterequal: {op: OpFUnordGreaterThanEqual, holds: "${unordered} or a >= b"}
    isnan: {op: OpIsNan, on: "%a", holds: isnan(a)}
    isinf: {op: OpIsInf, on: "%a", holds: isinf(a)}
    equal_to_itself: {op: OpFOrdEqual, on: "%a %a", holds: not isnan(a)}
    not_less:
      holds: not a < b
      code: |
        %less = OpFOrdLessThan ${Bool} %a %b
        %holds = OpLogicalNot ${Bool} %less
        %result = OpSelect ${Out} %holds %c %zero
    select_lesser:
      code: |
        %less = OpFOrdLessThan ${Bool} %a %b
        %result = OpSelect ${Out} %less %a %b
      checks:
        - expect: {of: out, equals: a if a < b else b}
        - expect: {of: out, type: "u${w}", equals: "${scalar}_bits(b)", where: a == b}
  form:
    16x2: {w: 16, n: 2}
    32: {w: 32}
    64: {w: 64}
