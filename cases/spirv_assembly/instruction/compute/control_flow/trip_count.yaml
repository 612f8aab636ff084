description: Loops with constant bounds near the ends of the integers, whose turns a compiler counts in order to unroll them.
include: ../kernel.inc.yaml
params:
  bounds:
    across_sign_bit: {start: 0x7ffffffd, step: 1, test: OpULessThan, limit: 0x80000002, turns: 5}
    across_zero: {start: 0xfffffffd, step: 2, test: OpSLessThanEqual, limit: 3, turns: 4}
    down_through_zero: {start: 4, step: 0xfffffffd, test: OpSGreaterThan, limit: 0xfffffffb, turns: 3}
    down_until_wrap: {start: 3, step: 0xffffffff, test: OpULessThanEqual, limit: 3, turns: 4}
    up_until_wrap: {start: 0xfffffffa, step: 2, test: OpUGreaterThanEqual, limit: 0xfffffffa, turns: 3}
    up_until_overflow: {start: 0x7ffffffc, step: 1, test: OpSGreaterThanEqual, limit: 0, turns: 4}
    wrapping_to_limit: {start: 0x90000000, step: 0x60000000, test: OpINotEqual, limit: 0x10000000, turns: 4}
    never: {start: 0x80000000, step: 1, test: OpULessThan, limit: 5, turns: 0}
let:
  definitions: |
    %start = OpConstant %u32 ${start}
    %step = OpConstant %u32 ${step}
    %limit = OpConstant %u32 ${limit}
  body: |
    OpBranch %header
    %header = OpLabel
    %k = OpPhi %u32 %start %entry %next_k %turn
    %x = OpPhi %u32 %a %entry %next_x %turn
    %more = ${test} %bool %k %limit ; under test
    OpLoopMerge %merge %turn None
    OpBranchConditional %more %turn %merge
    %turn = OpLabel
    %mixed = OpBitwiseXor %u32 %c %k
    %next_x = OpIAdd %u32 %x %mixed
    %next_k = OpIAdd %u32 %k %step
    OpBranch %header
    %merge = OpLabel
    OpStore %out0 %x
  expected: a + sum(c ^ u32(${start} + k * ${step}) for k in range(${turns}))
