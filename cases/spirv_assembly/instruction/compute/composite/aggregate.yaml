description: A struct of a Boolean, a scalar and an array of vectors, moved as a whole and in parts.
include: ../kernel.inc.yaml
params:
  op:
    insert_nested:
      code: |
        %once = OpCompositeInsert %record %nine %one 2 1 0 ; under test
        %v = OpCompositeInsert %record %coin1 %once 0 ; under test
      expected: a if ${coin1} else 0, b, 9, a
    copy_object:
      code: |
        %v = OpCopyObject %record %one ; under test
        %changed = OpCompositeInsert %record %c %v 1
        OpStore %held %changed
      expected: a if ${coin0} else 0, b, b, a
    select:
      env: vulkan1.2
      interface: ${buffer_interface}
      code: "%v = OpSelect %record %coin2 %one %constant ; under test"
      expected: (a if ${coin0} else 0) if ${coin2} else 7, b if ${coin2} else 0, b if ${coin2} else 7, a if ${coin2} else 9
    phi:
      code: |
        OpSelectionMerge %join None
        OpBranchConditional %coin2 %then %join
        %then = OpLabel
        OpBranch %join
        %join = OpLabel
        %v = OpPhi %record %null %then %one %entry ; under test
      expected: a if ${coin0} and not ${coin2} else 0, 0 if ${coin2} else b, 0 if ${coin2} else b, 0 if ${coin2} else a
    initializer_and_dynamic_store:
      code: |
        %column = OpShiftRightLogical %u32 %coin1_bit %u32_1
        %part = OpInBoundsAccessChain %ptr_variable %held %u32_2 %coin0_bit %column
        OpStore %part %c
        %v = OpLoad %record %held
      expected: 7, c if dice % 4 == 2 else 0, c if dice % 4 == 1 else 7, c if dice % 4 == 3 else 9
    copy_memory:
      code: |
        OpStore %spare %one
        %from = OpAccessChain %ptr_vec2 %spare %u32_2 %coin0_bit
        %to = OpAccessChain %ptr_vec2 %held %u32_2 %u32_1
        OpCopyMemory %to %from ; under test
        OpCopyMemory %spare %held
        OpStore %held %null
        %v = OpLoad %record %spare
      expected: 7, 0, b if ${coin0} else c, a if ${coin0} else b
  scalar: [f32, u16, u64]
let:
  results: 4
  definitions: |
    %vec2 = OpTypeVector ${T} 2
    %pair = OpTypeArray %vec2 %u32_2
    %record = OpTypeStruct %bool ${T} %pair
    %ptr_record = OpTypePointer Function %record
    %ptr_vec2 = OpTypePointer Function %vec2
    %zero = OpConstantNull ${T}
    %seven = OpConstant ${T} 7
    %nine = OpConstant ${T} 9
    %head = OpConstantComposite %vec2 %nine %zero
    %digits = OpConstantComposite %vec2 %seven %nine
    %constant_pair = OpConstantComposite %pair %head %digits
    %constant = OpConstantComposite %record %true %seven %constant_pair
    %null = OpConstantNull %record
  variables: |
    %held = OpVariable %ptr_record Function %constant
    %spare = OpVariable %ptr_record Function
  body: |
    %cb = OpCompositeConstruct %vec2 %c %b
    %ba = OpCompositeConstruct %vec2 %b %a
    %both = OpCompositeConstruct %pair %cb %ba
    %one = OpCompositeConstruct %record %coin0 %a %both
    ${code}
    %flag = OpCompositeExtract %bool %v 0
    %scalar = OpCompositeExtract ${T} %v 1
    %x = OpSelect ${T} %flag %scalar %zero
    %y = OpCompositeExtract ${T} %v 2 0 1 ; under test
    %z = OpCompositeExtract ${T} %v 2 1 0 ; under test
    %w = OpCompositeExtract ${T} %v 2 1 1 ; under test
    OpStore %out0 %x
    OpStore %out1 %y
    OpStore %out2 %z
    OpStore %out3 %w
