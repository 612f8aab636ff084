description: Conditional branches and switches, and the phis that join them.
include: ../kernel.inc.yaml
params:
  shape:
    nested:
      body: |
        OpSelectionMerge %join Flatten
        OpBranchConditional %coin0 %outer %else 3 1 ; under test
        %outer = OpLabel
        OpSelectionMerge %inner_join DontFlatten
        OpBranchConditional %coin1 %inner_join %inner ; under test
        %inner = OpLabel
        %sum = OpIAdd %u32 %a %c
        OpBranch %inner_join
        %inner_join = OpLabel
        %partial = OpPhi %u32 %sum %inner %b %outer ; under test
        OpBranch %join
        %else = OpLabel
        OpBranch %join
        %join = OpLabel
        %x = OpPhi %u32 %c %else %partial %inner_join ; under test
        OpStore %out0 %x
      expected: (b if ${coin1} else a + c) if ${coin0} else c
    same_target:
      body: |
        OpSelectionMerge %join None
        OpBranchConditional %coin0 %both %both ; under test
        %both = OpLabel
        %x = OpPhi %u32 %c %entry ; under test
        OpStore %out0 %x
        OpBranch %join
        %join = OpLabel
      expected: c
    unreachable_merge:
      body: |
        OpSelectionMerge %never None
        OpBranchConditional %coin0 %then %else ; under test
        %never = OpLabel
        OpUnreachable
        %then = OpLabel
        OpStore %out0 %c
        OpReturn
        %else = OpLabel
        OpStore %out0 %a
      expected: c if ${coin0} else a
    early_return:
      body: |
        OpStore %out0 %a
        OpSelectionMerge %join None
        OpBranchConditional %coin0 %then %join ; under test
        %then = OpLabel
        OpStore %out0 %b
        OpSelectionMerge %stay None
        OpBranchConditional %coin1 %leave %stay ; under test
        %leave = OpLabel
        OpReturn
        %stay = OpLabel
        OpBranch %join
        %join = OpLabel
        %old = OpLoad %u32 %out0
        %x = OpISub %u32 %old %c
        OpStore %out0 %x
      expected: (b if ${coin1} else b - c) if ${coin0} else a - c
    boolean_and_undefined_phis:
      definitions: "%unset = OpUndef %u32"
      body: |
        OpSelectionMerge %join None
        OpBranchConditional %coin0 %then %join ; under test
        %then = OpLabel
        OpBranch %join
        %join = OpLabel
        %both = OpPhi %bool %coin1 %then %false %entry ; under test
        %maybe = OpPhi %u32 %c %then %unset %entry ; under test
        OpStore %out0 %a
        OpSelectionMerge %end None
        OpBranchConditional %both %use %end ; under test
        %use = OpLabel
        OpStore %out0 %maybe
        OpBranch %end
        %end = OpLabel
      expected: c if ${coin0} and ${coin1} else a
    switch_sparse:
      definitions: "%spread = OpConstant %u32 0x80000003"
      body: |
        %key = OpBitwiseAnd %u32 %dice %spread
        OpSelectionMerge %join None
        OpSwitch %key %default 0x80000000 %high 3 %low 0x80000003 %low 1 %join 0xffffffff %high ; under test
        %high = OpLabel
        OpBranch %join
        %low = OpLabel
        OpBranch %join
        %default = OpLabel
        OpBranch %join
        %join = OpLabel
        %x = OpPhi %u32 %a %high %b %low %c %default %global %entry ; under test
        OpStore %out0 %x
      expected: a if dice & 0x80000003 == 1 << 31 else b if dice % 4 == 3 else i if dice & 0x80000003 == 1 else c
    switch_fall_through_default:
      body: |
        %key = OpBitwiseAnd %u32 %dice %u32_7
        OpSelectionMerge %join None
        OpSwitch %key %default 5 %one 2 %three 0 %four ; under test
        %one = OpLabel
        OpBranch %default
        %default = OpLabel
        %x1 = OpPhi %u32 %a %entry %b %one ; under test
        %y1 = OpIAdd %u32 %x1 %c
        OpBranch %three
        %three = OpLabel
        %x2 = OpPhi %u32 %c %entry %y1 %default ; under test
        %y2 = OpIMul %u32 %x2 %u32_3
        OpBranch %join
        %four = OpLabel
        OpBranch %join
        %join = OpLabel
        %x = OpPhi %u32 %y2 %three %global %four ; under test
        OpStore %out0 %x
      expected: i if dice % 8 == 0 else 3 * (c if dice % 8 == 2 else b + c if dice % 8 == 5 else a + c)
    switch_break_from_if:
      body: |
        OpSelectionMerge %join None
        OpSwitch %u32_0 %only ; under test
        %only = OpLabel
        OpSelectionMerge %on None
        OpBranchConditional %coin0 %inner %on ; under test
        %inner = OpLabel
        OpBranchConditional %coin1 %join %on ; under test
        %on = OpLabel
        %y = OpPhi %u32 %a %only %b %inner ; under test
        %z = OpISub %u32 %y %c
        OpBranch %join
        %join = OpLabel
        %x = OpPhi %u32 %c %inner %z %on ; under test
        OpStore %out0 %x
      expected: (c if ${coin1} else b - c) if ${coin0} else a - c
    switch_conditional_fall_through:
      body: |
        %key = OpBitwiseAnd %u32 %dice %u32_3
        OpStore %out0 %a
        OpSelectionMerge %join None
        OpSwitch %key %join 1 %one 3 %two 2 %two ; under test
        %one = OpLabel
        OpStore %out0 %b
        OpBranchConditional %coin2 %join %two ; under test
        %two = OpLabel
        %old = OpLoad %u32 %out0
        %x = OpISub %u32 %old %c
        OpStore %out0 %x
        OpBranch %join
        %join = OpLabel
      expected: (a, b if ${coin2} else b - c, a - c, a - c)[dice % 4]
    switch_nested:
      body: |
        OpSelectionMerge %join None
        OpSwitch %coin0_bit %outer 1 %join ; under test
        %outer = OpLabel
        OpSelectionMerge %inner_join None
        OpSwitch %coin1_bit %inner_join 2 %inner ; under test
        %inner = OpLabel
        OpBranch %inner_join
        %inner_join = OpLabel
        %y = OpPhi %u32 %a %outer %b %inner ; under test
        OpBranch %join
        %join = OpLabel
        %x = OpPhi %u32 %y %inner_join %c %entry ; under test
        OpStore %out0 %x
      expected: c if ${coin0} else b if ${coin1} else a
    switch_64_bit:
      capabilities: OpCapability Int64
      definitions: "%u64 = OpTypeInt 64 0\n%uvec2 = OpTypeVector %u32 2"
      body: |
        %halves = OpCompositeConstruct %uvec2 %coin0_bit %coin1_bit
        %key = OpBitcast %u64 %halves
        OpSelectionMerge %join None
        OpSwitch %key %join 1 %low 0x200000001 %both ; under test
        %low = OpLabel
        OpBranch %join
        %both = OpLabel
        OpBranch %join
        %join = OpLabel
        %x = OpPhi %u32 %a %low %b %both %c %entry ; under test
        OpStore %out0 %x
      expected: (c, a, c, b)[dice % 4]
    switch_negative_16_bit:
      capabilities: OpCapability Int16
      definitions: "%i16 = OpTypeInt 16 1"
      body: |
        %low = OpBitwiseAnd %u32 %dice %u32_3
        %wide = OpISub %u32 %low %u32_2
        %key = OpSConvert %i16 %wide
        OpSelectionMerge %join None
        OpSwitch %key %join -2 %minus 1 %plus ; under test
        %minus = OpLabel
        OpBranch %join
        %plus = OpLabel
        OpBranch %join
        %join = OpLabel
        %x = OpPhi %u32 %a %minus %b %plus %c %entry ; under test
        OpStore %out0 %x
      expected: (a, c, c, b)[dice % 4]
  # Compilers take another path where they can tell that %dice is the same throughout a workgroup.
  flow:
    divergent: {size: 64}
    uniform: {size: 4, dice_index: "%group_start", dice_values: "u32(random_bits(3, i // 4))"}
