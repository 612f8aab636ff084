description: Calls, with their arguments, returns and side effects, under each inlining hint.
include: ../kernel.inc.yaml
params:
  shape:
    returns_from_branches:
      callee: |
        %less = OpULessThan %bool %x %y
        OpSelectionMerge %never None
        OpBranchConditional %less %then %else
        %then = OpLabel
        OpReturnValue %y
        %else = OpLabel
        %difference = OpISub %u32 %x %y
        OpReturnValue %difference
        %never = OpLabel
        OpUnreachable
      body: "%v = OpFunctionCall %u32 %callee %a %b ; under test\nOpStore %out0 %v"
      expected: b if a < b else a - b
    returns_from_switch_in_loop:
      callee: |
        OpBranch %header
        %header = OpLabel
        %k = OpPhi %u32 %u32_0 %start %next %continue
        %bits = OpShiftRightLogical %u32 %x %k
        %key = OpBitwiseAnd %u32 %bits %u32_1
        %more = OpULessThan %bool %k %u32_4
        OpLoopMerge %merge %continue None
        OpBranchConditional %more %turn %merge
        %turn = OpLabel
        OpSelectionMerge %rest None
        OpSwitch %key %rest 1 %found
        %found = OpLabel
        OpReturnValue %k
        %rest = OpLabel
        OpBranch %continue
        %continue = OpLabel
        %next = OpIAdd %u32 %k %u32_1
        OpBranch %header
        %merge = OpLabel
        OpReturnValue %y
      body: |
        %u = OpFunctionCall %u32 %callee %a %c ; under test
        %v = OpFunctionCall %u32 %callee %dice %u ; under test
        OpStore %out0 %v
      expected: find_lsb(dice) if dice % 16 else find_lsb(a) if a % 16 else c
    variable_initialized_at_every_call:
      callee: |
        %total = OpVariable %ptr_variable Function %u32_7
        %old = OpLoad %u32 %total
        %new = OpIAdd %u32 %old %x
        OpStore %total %new
        %difference = OpISub %u32 %y %new
        OpReturnValue %difference
      body: ${call_in_continue_block}
      expected: a - (dice % 4 + 1) * (c + 7)
    private_state:
      callee: |
        %old = OpLoad %u32 %state
        %new = OpIAdd %u32 %old %x
        OpStore %state %new
        %sum = OpIAdd %u32 %old %y
        OpReturnValue %sum
      body: ${call_in_continue_block}
      expected: a + sum(5 + k * c for k in range(dice % 4 + 1))
    side_effect_in_one_branch:
      callee: "OpStore %state %x\nOpReturnValue %y"
      body: |
        OpSelectionMerge %join None
        OpBranchConditional %coin0 %then %join
        %then = OpLabel
        %ignored = OpFunctionCall %u32 %callee %c %a ; under test
        OpBranch %join
        %join = OpLabel
        %v = OpLoad %u32 %state
        OpStore %out0 %v
      expected: c if ${coin0} else 5
    nested_forward_calls:
      callee: |
        %once = OpFunctionCall %u32 %inner %x %y ; under test
        %twice = OpFunctionCall %u32 %inner %y %once ; under test
        OpReturnValue %twice
      others: |
        %inner = OpFunction %u32 ${control} %binary
        %left = OpFunctionParameter %u32
        %right = OpFunctionParameter %u32
        %inner_start = OpLabel
        %scaled = OpIMul %u32 %left %u32_3
        %difference = OpISub %u32 %scaled %right
        OpReturnValue %difference
        OpFunctionEnd
      body: "%v = OpFunctionCall %u32 %callee %a %c ; under test\nOpStore %out0 %v"
      expected: 4 * c - 3 * a
    aggregate_by_value:
      types: |
        %pair = OpTypeArray %u32 %u32_2
        %record = OpTypeStruct %bool %pair
        %transform = OpTypeFunction %record %record
      callee: OpReturnValue %y
      others: |
        %change = OpFunction %record ${control} %transform
        %given = OpFunctionParameter %record
        %change_start = OpLabel
        %flag = OpCompositeExtract %bool %given 0
        OpSelectionMerge %keep None
        OpBranchConditional %flag %replace %keep
        %replace = OpLabel
        %head = OpCompositeExtract %u32 %given 1 0
        %changed = OpCompositeInsert %record %head %given 1 1
        OpReturnValue %changed
        %keep = OpLabel
        OpReturnValue %given
        OpFunctionEnd
      body: |
        %ac = OpCompositeConstruct %pair %a %c
        %before = OpCompositeConstruct %record %coin0 %ac
        %after = OpFunctionCall %record %change %before ; under test
        %old = OpCompositeExtract %u32 %before 1 1
        %new = OpCompositeExtract %u32 %after 1 1
        %v = OpIAdd %u32 %old %new
        OpStore %out0 %v
      expected: a + c if ${coin0} else 2 * c
  control: {inline: Inline, dont_inline: DontInline}
let:
  types: ""
  others: ""
  definitions: |
    %binary = OpTypeFunction %u32 %u32 %u32
    %ptr_private = OpTypePointer Private %u32
    %state = OpVariable %ptr_private Private %u32_5
    ${types}
  functions: |
    %callee = OpFunction %u32 ${control} %binary
    %x = OpFunctionParameter %u32
    %y = OpFunctionParameter %u32
    %start = OpLabel
    ${callee}
    OpFunctionEnd
    ${others}
  call_in_continue_block: |
    %turns = OpBitwiseAnd %u32 %dice %u32_3
    OpBranch %header
    %header = OpLabel
    %k = OpPhi %u32 %u32_0 %entry %next %continue
    %u = OpPhi %u32 %a %entry %v %continue
    OpLoopMerge %merge %continue None
    OpBranch %continue
    %continue = OpLabel
    %v = OpFunctionCall %u32 %callee %c %u ; under test
    %next = OpIAdd %u32 %k %u32_1
    %more = OpULessThan %bool %k %turns
    OpBranchConditional %more %header %merge
    %merge = OpLabel
    OpStore %out0 %v
