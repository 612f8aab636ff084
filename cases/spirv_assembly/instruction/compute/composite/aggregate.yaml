description: A struct of a Boolean, a scalar and an array of vectors, moved as a whole and in parts.
include: ../kernel.inc.yaml
params:
  op:
    insert_nested:
      code: |
        %once = OpCompositeInsert %record %nine %one 2 1 0 ; under test
        %v = OpCompositeInsert %record %q %once 0 ; under test
      expected: a if ${q} else 0, b, 9, a
    copy_object:
      code: |
        %v = OpCopyObject %record %one ; under test
        %changed = OpCompositeInsert %record %c %v 1
        OpStore %held %changed
      expected: a if ${p} else 0, b, b, a
    select:
      env: vulkan1.2
      interface: ${buffer_interface}
      code: "%v = OpSelect %record %r %one %constant ; under test"
      expected: (a if ${p} else 0) if ${r} else 7, b if ${r} else 0, b if ${r} else 7, a if ${r} else 9
    phi:
      code: |
        OpSelectionMerge %join None
        OpBranchConditional %r %then %join
        %then = OpLabel
        OpBranch %join
        %join = OpLabel
        %v = OpPhi %record %null %then %one %entry ; under test
      expected: a if ${p} and not ${r} else 0, 0 if ${r} else b, 0 if ${r} else b, 0 if ${r} else a
    initializer_and_dynamic_store:
      code: |
        %column = OpShiftRightLogical %u32 %q_bit %k1
        %part = OpInBoundsAccessChain %to_variable %held %k2 %p_bit %column
        OpStore %part %c
        %v = OpLoad %record %held
      expected: 7, c if s % 4 == 2 else 0, c if s % 4 == 1 else 7, c if s % 4 == 3 else 9
    copy_memory:
      code: |
        OpStore %spare %one
        %from = OpAccessChain %to_vec2 %spare %k2 %p_bit
        %to = OpAccessChain %to_vec2 %held %k2 %k1
        OpCopyMemory %to %from ; under test
        OpCopyMemory %spare %held
        OpStore %held %null
        %v = OpLoad %record %spare
      expected: 7, 0, b if ${p} else c, a if ${p} else b
  t: [f32, u16, u64]
let:
  results: 4
  definitions: |
    %vec2 = OpTypeVector %${t} 2
    %pair = OpTypeArray %vec2 %k2
    %record = OpTypeStruct %bool %${t} %pair
    %to_record = OpTypePointer Function %record
    %to_vec2 = OpTypePointer Function %vec2
    %zero = OpConstantNull %${t}
    %seven = OpConstant %${t} 7
    %nine = OpConstant %${t} 9
    %head = OpConstantComposite %vec2 %nine %zero
    %digits = OpConstantComposite %vec2 %seven %nine
    %constant_pair = OpConstantComposite %pair %head %digits
    %constant = OpConstantComposite %record %true %seven %constant_pair
    %null = OpConstantNull %record
  variables: |
    %held = OpVariable %to_record Function %constant
    %spare = OpVariable %to_record Function
  body: |
    %cb = OpCompositeConstruct %vec2 %c %b
    %ba = OpCompositeConstruct %vec2 %b %a
    %both = OpCompositeConstruct %pair %cb %ba
    %one = OpCompositeConstruct %record %p %a %both
    ${code}
    %flag = OpCompositeExtract %bool %v 0
    %scalar = OpCompositeExtract %${t} %v 1
    %x = OpSelect %${t} %flag %scalar %zero
    %y = OpCompositeExtract %${t} %v 2 0 1 ; under test
    %z = OpCompositeExtract %${t} %v 2 1 0 ; under test
    %w = OpCompositeExtract %${t} %v 2 1 1 ; under test
    OpStore %out0 %x
    OpStore %out1 %y
    OpStore %out2 %z
    OpStore %out3 %w
