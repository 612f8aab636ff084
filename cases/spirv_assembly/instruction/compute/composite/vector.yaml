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
        %third = OpUMod %u32 %s %k3
        %of2 = OpVectorExtractDynamic %${t} %ab %p_bit ; under test
        %of3 = OpVectorExtractDynamic %${t} %cba %third ; under test
        %of4 = OpVectorExtractDynamic %${t} %abca %index ; under test
        %v = OpCompositeConstruct %vec4 %of2 %of3 %of4 %c ; under test
      expected: (a, b)[s % 2], (c, b, a)[s % 3], (a, b, c, a)[s % 4], c
    insert_dynamic:
      code: "%v = OpVectorInsertDynamic %vec4 %abca %seven %index ; under test"
      check: {of: out, equals: "7 if s % 4 == i // ${count} else (a, b, c, a)[i // ${count}]"}
    select_components:
      code: |
        %choice = OpCompositeConstruct %bvec4 %p %q %r %p ; under test
        %v = OpSelect %vec4 %choice %abca %null ; under test
      expected: a if ${p} else 0, b if ${q} else 0, c if ${r} else 0, a if ${p} else 0
    store_component:
      variables: "%held = OpVariable %to_vec4 Function %null"
      code: |
        %part = OpAccessChain %to_variable %held %index
        OpStore %part %c ; under test
        %v = OpLoad %vec4 %held
      check: {of: out, equals: "c if s % 4 == i // ${count} else 0"}
  t: [i32, u8, f16, f64]
let:
  results: 4
  definitions: |
    %vec2 = OpTypeVector %${t} 2
    %vec3 = OpTypeVector %${t} 3
    %vec4 = OpTypeVector %${t} 4
    %bvec4 = OpTypeVector %bool 4
    %to_vec4 = OpTypePointer Function %vec4
    %null = OpConstantNull %vec4
    %seven = OpConstant %${t} 7
  body: |
    %index = OpBitwiseAnd %u32 %s %k3
    %ab = OpCompositeConstruct %vec2 %a %b
    %cba = OpCompositeConstruct %vec3 %c %b %a
    %abca = OpCompositeConstruct %vec4 %a %b %c %a
    ${code}
    %x = OpCompositeExtract %${t} %v 0
    %y = OpCompositeExtract %${t} %v 1
    %z = OpCompositeExtract %${t} %v 2
    %w = OpCompositeExtract %${t} %v 3
    OpStore %out0 %x
    OpStore %out1 %y
    OpStore %out2 %z
    OpStore %out3 %w
