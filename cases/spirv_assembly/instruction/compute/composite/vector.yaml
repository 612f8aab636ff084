description: Building, shuffling and indexing vectors.
include: ../kernel.inc.yaml
params:
  op:
    construct_from_vectors:
      code: "%v = OpCompositeConstruct %vec4 %c %ab %a ; under test"
      expected: c, a, b, a
    insert:
      code: |
        %once = OpCompositeInsert %vec4 %c %abca 0 ; under test
        %v = OpCompositeInsert %vec4 %b %once 3 ; under test
      expected: c, b, c, b
    insert_into_undefined:
      code: |
        %unset = OpUndef %vec2
        %half = OpCompositeInsert %vec2 %c %unset 1 ; under test
        %v = OpVectorShuffle %vec4 %half %ab 1 3 2 1 ; under test
      expected: c, b, a, c
    shuffle_unequal_sizes:
      code: "%v = OpVectorShuffle %vec4 %ab %cba 2 1 4 3 ; under test"
      expected: c, b, a, b
    shuffle_undefined_component:
      code: |
        %holed = OpVectorShuffle %vec4 %cba %ab 1 0xffffffff 0 3 ; under test
        %v = OpCompositeInsert %vec4 %c %holed 1 ; under test
      expected: b, c, c, a
    extract_dynamic:
      code: |
        %third = OpUMod %u32 %dice %u32_3
        %of2 = OpVectorExtractDynamic ${T} %ab %coin0_bit ; under test
        %of3 = OpVectorExtractDynamic ${T} %cba %third ; under test
        %of4 = OpVectorExtractDynamic ${T} %abca %index ; under test
        %v = OpCompositeConstruct %vec4 %of2 %of3 %of4 %c ; under test
      expected: (a, b)[dice % 2], (c, b, a)[dice % 3], (a, b, c, a)[dice % 4], c
    insert_dynamic:
      code: "%v = OpVectorInsertDynamic %vec4 %abca %seven %index ; under test"
      check: {of: out, equals: "7 if dice % 4 == i // ${count} else (a, b, c, a)[i // ${count}]"}
    select_components:
      code: |
        %choice = OpCompositeConstruct %bvec4 %coin0 %coin1 %coin2 %coin0 ; under test
        %v = OpSelect %vec4 %choice %abca %null ; under test
      expected: a if ${coin0} else 0, b if ${coin1} else 0, c if ${coin2} else 0, a if ${coin0} else 0
    store_component:
      variables: "%held = OpVariable %ptr_vec4 Function %null"
      code: |
        %part = OpAccessChain %ptr_variable %held %index
        OpStore %part %c ; under test
        %v = OpLoad %vec4 %held
      check: {of: out, equals: "c if dice % 4 == i // ${count} else 0"}
  scalar: [i32, u8, f16, f64]
let:
  results: 4
  definitions: |
    %vec2 = OpTypeVector ${T} 2
    %vec3 = OpTypeVector ${T} 3
    %vec4 = OpTypeVector ${T} 4
    %bvec4 = OpTypeVector %bool 4
    %ptr_vec4 = OpTypePointer Function %vec4
    %null = OpConstantNull %vec4
    %seven = OpConstant ${T} 7
  body: |
    %index = OpBitwiseAnd %u32 %dice %u32_3
    %ab = OpCompositeConstruct %vec2 %a %b
    %cba = OpCompositeConstruct %vec3 %c %b %a
    %abca = OpCompositeConstruct %vec4 %a %b %c %a
    ${code}
    %x = OpCompositeExtract ${T} %v 0
    %y = OpCompositeExtract ${T} %v 1
    %z = OpCompositeExtract ${T} %v 2
    %w = OpCompositeExtract ${T} %v 3
    OpStore %out0 %x
    OpStore %out1 %y
    OpStore %out2 %z
    OpStore %out3 %w
