description: Dynamic indices into arrays that are short enough for registers, and into ones that are not.
include: ../kernel.inc.yaml
params:
  storage: {function: Function, private: Private}
  length: [3, 17, 70]
  t: [u32, u8, f64]
exclude:
  - {t: [u8, f64], length: [3, 70]}
let:
  results: 3
  declaration: "%array = OpVariable %to_row ${storage} %null"
  at: {function: {global: "", local: "${declaration}"}, private: {global: "${declaration}", local: ""}}
  definitions: |
    %length = OpConstant %u32 ${length}
    %last = OpConstant %u32 ${length - 1}
    %row = OpTypeArray %${t} %length
    %to_row = OpTypePointer ${storage} %row
    %to_item = OpTypePointer ${storage} %${t}
    %null = OpConstantNull %row
    ${at[storage.label].global}
  variables: ${at[storage.label].local}
  body: |
    %j = OpUMod %u32 %s %length
    %k = OpUMod %u32 %n %length
    %at_j = OpAccessChain %to_item %array %j
    %at_k = OpAccessChain %to_item %array %k
    %at_last = OpAccessChain %to_item %array %last
    OpStore %at_last %a
    %x = OpLoad %${t} %at_k
    OpStore %at_k %b
    OpStore %at_j %c
    %y = OpLoad %${t} %at_k
    %whole = OpLoad %row %array
    %z = OpCompositeExtract %${t} %whole ${length - 1} ; under test
    OpStore %out0 %x
    OpStore %out1 %y
    OpStore %out2 %z
  j: (s % ${length})
  k: (${n} % ${length})
  expected: >-
    a if ${k} == ${length - 1} else 0, c if ${j} == ${k} else b,
    c if ${j} == ${length - 1} else b if ${k} == ${length - 1} else a
