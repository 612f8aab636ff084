description: OpSpecConstantOp's Boolean operations over their truth table, with constants specialized both ways and left alone.
include: ../kernel.inc.yaml
params:
  op:
    and: {instruction: LogicalAnd %x %y, result: "${coin0} and ${coin1}"}
    or: {instruction: LogicalOr %x %y, result: "${coin0} or ${coin1}"}
    equal: {instruction: LogicalEqual %x %y, result: "(1, 0, 0, 1)[dice % 4]"}
    not_equal: {instruction: LogicalNotEqual %x %y, result: "(0, 1, 1, 0)[dice % 4]"}
    not: {instruction: LogicalNot %x, result: "not ${coin0}"}
let:
  decorations: |
    OpDecorate %cleared SpecId 0
    OpDecorate %set SpecId 1
    OpDecorate %left_false SpecId 2
    OpDecorate %left_true SpecId 3
  specialization: {0: 0, 1: 1}
  definitions: |
    %bvec4 = OpTypeVector %bool 4
    %cleared = OpSpecConstantTrue %bool
    %set = OpSpecConstantFalse %bool
    %left_false = OpSpecConstantFalse %bool
    %left_true = OpSpecConstantTrue %bool
    %x = OpSpecConstantComposite %bvec4 %cleared %set %left_false %left_true
    %y = OpSpecConstantComposite %bvec4 %left_false %cleared %true %set
    %table = OpSpecConstantOp %bvec4 ${instruction} ; under test
  body: |
    %index = OpBitwiseAnd %u32 %dice %u32_3
    %holds = OpVectorExtractDynamic %bool %table %index
    %v = OpSelect %u32 %holds %a %c
    OpStore %out0 %v
  expected: a if ${result} else c
