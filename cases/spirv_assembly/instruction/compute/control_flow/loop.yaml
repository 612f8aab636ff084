description: Loops with every way out, under each unrolling hint. %k counts the turns and %x accumulates.
include: ../kernel.inc.yaml
params:
  shape:
    counted:
      turn: "%next_x = OpIAdd %u32 %x %step\nOpBranch %continue"
      expected: a + sum(c + k for k in range(${turns}))
    swapped_phis:
      phis: |
        %u = OpPhi %u32 %b %entry %v %continue ; under test
        %v = OpPhi %u32 %c %entry %x %continue ; under test
      turn: "%next_x = OpCopyObject %u32 %u\nOpBranch %continue"
      expected: (a, b, c)[${turns} % 3]
    previous_value:
      phis: "%previous = OpPhi %u32 %b %entry %x %continue ; under test"
      turn: "%next_x = OpIAdd %u32 %x %c\nOpBranch %continue"
      after: OpStore %out0 %previous
      expected: a + c * (${turns} - 1) if ${turns} else b
    break:
      turn: |
        %next_x = OpIAdd %u32 %x %c
        OpBranchConditional %marked %merge %continue ; under test
      after: "%last = OpPhi %u32 %x %header %next_x %turn ; under test\nOpStore %out0 %last"
      expected: a + c * min(${turns}, ${mark} + 1)
    continue:
      turn: |
        OpSelectionMerge %rest None
        OpBranchConditional %marked %skip %rest ; under test
        %skip = OpLabel
        OpBranch %continue
        %rest = OpLabel
        %sum = OpIAdd %u32 %x %step
        OpBranch %continue
      latch: "%next_x = OpPhi %u32 %x %skip %sum %rest ; under test"
      expected: a + sum(c + k for k in range(${turns}) if not dice >> 8 + k & 1)
    return:
      turn: |
        %next_x = OpIAdd %u32 %x %c
        OpSelectionMerge %rest None
        OpBranchConditional %marked %leave %rest ; under test
        %leave = OpLabel
        OpStore %out0 %step
        OpReturn
        %rest = OpLabel
        OpBranch %continue
      expected: c + ${mark} if ${mark} < ${turns} else a + c * ${turns}
    exit_from_continue_block:
      turn: "%next_x = OpIAdd %u32 %x %c\nOpBranch %continue"
      back: OpBranchConditional %marked %merge %header ; under test
      after: "%last = OpPhi %u32 %x %header %next_k %continue ; under test\nOpStore %out0 %last"
      expected: ${mark} + 1 if ${mark} < ${turns} else a + c * ${turns}
    switch_with_break_and_continue:
      turn: |
        %key = OpBitwiseAnd %u32 %bits %u32_3
        OpSelectionMerge %rest None
        OpSwitch %key %rest 3 %leave 1 %skip ; under test
        %leave = OpLabel
        OpBranch %merge
        %skip = OpLabel
        OpBranch %continue
        %rest = OpLabel
        %sum = OpIAdd %u32 %x %step
        OpBranch %continue
      latch: "%next_x = OpPhi %u32 %x %skip %sum %rest ; under test"
      expected: >-
        a + sum(c + k for k in range(min(${turns}, find_lsb(dice >> 8 & dice >> 9 | 256))) if not dice >> 8 + k & 1)
    nested_single_block:
      turn: |
        OpBranch %inner
        %inner = OpLabel
        %j = OpPhi %u32 %u32_0 %turn %next_j %inner
        %y = OpPhi %u32 %x %turn %next_x %inner ; under test
        %next_x = OpIAdd %u32 %y %c
        %next_j = OpIAdd %u32 %j %u32_1
        %again = OpULessThan %bool %j %k
        OpLoopMerge %inner_merge %inner None
        OpBranchConditional %again %inner %inner_merge
        %inner_merge = OpLabel
        OpBranch %continue
      expected: a + c * (${turns} * (${turns} + 1) // 2)
    nested_never_repeating:
      turn: |
        OpLoopMerge %inner_merge %unreached None
        OpBranchConditional %marked %inner_merge %once ; under test
        %once = OpLabel
        %sum = OpIAdd %u32 %x %step
        OpBranch %inner_merge
        %unreached = OpLabel
        OpBranch %turn
        %inner_merge = OpLabel
        %next_x = OpPhi %u32 %x %turn %sum %once ; under test
        OpBranch %continue
      expected: a + sum(c + k for k in range(${turns}) if not dice >> 8 + k & 1)
    memory_carried:
      before: OpStore %out0 %b
      turn: |
        %old = OpLoad %u32 %out0
        %next_x = OpIAdd %u32 %old %step
        OpBranch %continue
      latch: OpStore %out0 %next_x
      after: ""
      expected: b + sum(c + k for k in range(${turns}))
  flow:
    divergent: {limit: "%low_bits", turns: (dice % 8), control: None}
    uniform:
      size: 4
      dice_index: "%group_start"
      dice_values: u32(random_bits(3, i // 4))
      limit: "%low_bits"
      turns: (dice % 8)
      control: DontUnroll
    unrolled: {limit: "%u32_5", turns: 5, control: Unroll}
let:
  mark: find_lsb(dice >> 8 | 256)
  before: ""
  phis: ""
  latch: ""
  back: OpBranch %header
  after: OpStore %out0 %x
  body: |
    %low_bits = OpBitwiseAnd %u32 %dice %u32_7
    %marks = OpShiftRightLogical %u32 %dice %u32_8
    ${before}
    OpBranch %header
    %header = OpLabel
    %k = OpPhi %u32 %u32_0 %entry %next_k %continue
    %x = OpPhi %u32 %a %entry %next_x %continue ; under test
    ${phis}
    %step = OpIAdd %u32 %c %k
    %bits = OpShiftRightLogical %u32 %marks %k
    %bit = OpBitwiseAnd %u32 %bits %u32_1
    %marked = OpIEqual %bool %bit %u32_1
    %more = OpULessThan %bool %k ${limit}
    OpLoopMerge %merge %continue ${control}
    OpBranchConditional %more %turn %merge
    %turn = OpLabel
    ${turn}
    %continue = OpLabel
    ${latch}
    %next_k = OpIAdd %u32 %k %u32_1
    ${back}
    %merge = OpLabel
    ${after}
