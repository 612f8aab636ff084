description: Conditional branches and switches, and the phis that join them.
include: ../kernel.inc.yaml
params:
  shape:
    nested:
      body: |
        OpSelectionMerge %join Flatten
        OpBranchConditional %p %outer %else 3 1 ; under test
        %outer = OpLabel
        OpSelectionMerge %inner_join DontFlatten
        OpBranchConditional %q %inner_join %inner ; under test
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
      expected: (b if ${q} else a + c) if ${p} else c
    same_target:
      body: |
        OpSelectionMerge %join None
        OpBranchConditional %p %both %both ; under test
        %both = OpLabel
        %x = OpPhi %u32 %c %entry ; under test
        OpStore %out0 %x
        OpBranch %join
        %join = OpLabel
      expected: c
    unreachable_merge:
      body: |
        OpSelectionMerge %never None
        OpBranchConditional %p %then %else ; under test
        %never = OpLabel
        OpUnreachable
        %then = OpLabel
        OpStore %out0 %c
        OpReturn
        %else = OpLabel
        OpStore %out0 %a
      expected: c if ${p} else a
    early_return:
      body: |
        OpStore %out0 %a
        OpSelectionMerge %join None
        OpBranchConditional %p %then %join ; under test
        %then = OpLabel
        OpStore %out0 %b
        OpSelectionMerge %stay None
        OpBranchConditional %q %leave %stay ; under test
        %leave = OpLabel
        OpReturn
        %stay = OpLabel
        OpBranch %join
        %join = OpLabel
        %old = OpLoad %u32 %out0
        %x = OpISub %u32 %old %c
        OpStore %out0 %x
      expected: (b if ${q} else b - c) if ${p} else a - c
    boolean_and_undefined_phis:
      definitions: "%unset = OpUndef %u32"
      body: |
        OpSelectionMerge %join None
        OpBranchConditional %p %then %join ; under test
        %then = OpLabel
        OpBranch %join
        %join = OpLabel
        %both = OpPhi %bool %q %then %false %entry ; under test
        %maybe = OpPhi %u32 %c %then %unset %entry ; under test
        OpStore %out0 %a
        OpSelectionMerge %end None
        OpBranchConditional %both %use %end ; under test
        %use = OpLabel
        OpStore %out0 %maybe
        OpBranch %end
        %end = OpLabel
      expected: c if ${p} and ${q} else a
    switch_sparse:
      definitions: "%spread = OpConstant %u32 0x80000003"
      body: |
        %key = OpBitwiseAnd %u32 %s %spread
        OpSelectionMerge %join None
        OpSwitch %key %default 0x80000000 %high 3 %low 0x80000003 %low 1 %join 0xffffffff %high ; under test
        %high = OpLabel
        OpBranch %join
        %low = OpLabel
        OpBranch %join
        %default = OpLabel
        OpBranch %join
        %join = OpLabel
        %x = OpPhi %u32 %a %high %b %low %c %default %n %entry ; under test
        OpStore %out0 %x
      expected: a if s & 0x80000003 == 1 << 31 else b if s % 4 == 3 else i if s & 0x80000003 == 1 else c
    switch_fall_through_default:
      body: |
        %key = OpBitwiseAnd %u32 %s %k7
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
        %y2 = OpIMul %u32 %x2 %k3
        OpBranch %join
        %four = OpLabel
        OpBranch %join
        %join = OpLabel
        %x = OpPhi %u32 %y2 %three %n %four ; under test
        OpStore %out0 %x
      expected: i if s % 8 == 0 else 3 * (c if s % 8 == 2 else b + c if s % 8 == 5 else a + c)
    switch_break_from_if:
      body: |
        OpSelectionMerge %join None
        OpSwitch %k0 %only ; under test
        %only = OpLabel
        OpSelectionMerge %on None
        OpBranchConditional %p %inner %on ; under test
        %inner = OpLabel
        OpBranchConditional %q %join %on ; under test
        %on = OpLabel
        %y = OpPhi %u32 %a %only %b %inner ; under test
        %z = OpISub %u32 %y %c
        OpBranch %join
        %join = OpLabel
        %x = OpPhi %u32 %c %inner %z %on ; under test
        OpStore %out0 %x
      expected: (c if ${q} else b - c) if ${p} else a - c
    switch_conditional_fall_through:
      body: |
        %key = OpBitwiseAnd %u32 %s %k3
        OpStore %out0 %a
        OpSelectionMerge %join None
        OpSwitch %key %join 1 %one 3 %two 2 %two ; under test
        %one = OpLabel
        OpStore %out0 %b
        OpBranchConditional %r %join %two ; under test
        %two = OpLabel
        %old = OpLoad %u32 %out0
        %x = OpISub %u32 %old %c
        OpStore %out0 %x
        OpBranch %join
        %join = OpLabel
      expected: (a, b if ${r} else b - c, a - c, a - c)[s % 4]
    switch_nested:
      body: |
        OpSelectionMerge %join None
        OpSwitch %p_bit %outer 1 %join ; under test
        %outer = OpLabel
        OpSelectionMerge %inner_join None
        OpSwitch %q_bit %inner_join 2 %inner ; under test
        %inner = OpLabel
        OpBranch %inner_join
        %inner_join = OpLabel
        %y = OpPhi %u32 %a %outer %b %inner ; under test
        OpBranch %join
        %join = OpLabel
        %x = OpPhi %u32 %y %inner_join %c %entry ; under test
        OpStore %out0 %x
      expected: c if ${p} else b if ${q} else a
    switch_64_bit:
      capabilities: OpCapability Int64
      definitions: "%u64 = OpTypeInt 64 0\n%uvec2 = OpTypeVector %u32 2"
      body: |
        %halves = OpCompositeConstruct %uvec2 %p_bit %q_bit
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
      expected: (c, a, c, b)[s % 4]
    switch_negative_16_bit:
      capabilities: OpCapability Int16
      definitions: "%i16 = OpTypeInt 16 1"
      body: |
        %low = OpBitwiseAnd %u32 %s %k3
        %wide = OpISub %u32 %low %k2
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
      expected: (a, c, c, b)[s % 4]
  # Compilers take another path where they can tell that %s is the same throughout a workgroup.
  flow:
    divergent: {size: 64}
    uniform: {size: 4, s_index: "%first", s_values: "u32(random_bits(3, i // 4))"}
