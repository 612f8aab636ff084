description: Dynamic indices into arrays that are short enough for registers, and into ones that are not.
include: ../kernel.inc.yaml
params:
  storage: {function: Function, private: Private}
  length: [3, 17, 70]
  scalar: [u32, u8, f64]
exclude:
  - {scalar: [u8, f64], length: [3, 70]}
let:
  results: 3
  declaration: "%array = OpVariable %ptr_row ${storage} %null"
  at: {function: {global: "", local: "${declaration}"}, private: {global: "${declaration}", local: ""}}
  definitions: |
    %length = OpConstant %u32 ${length}
    %last = OpConstant %u32 ${length - 1}
    %row = OpTypeArray ${T} %length
    %ptr_row = OpTypePointer ${storage} %row
    %ptr_item = OpTypePointer ${storage} ${T}
    %null = OpConstantNull %row
    ${at[storage.label].global}
  variables: ${at[storage.label].local}
  body: |
    %j = OpUMod %u32 %dice %length
    %k = OpUMod %u32 %global %length
    %at_j = OpAccessChain %ptr_item %array %j
    %at_k = OpAccessChain %ptr_item %array %k
    %at_last = OpAccessChain %ptr_item %array %last
    OpStore %at_last %a
    %x = OpLoad ${T} %at_k
    OpStore %at_k %b
    OpStore %at_j %c
    %y = OpLoad ${T} %at_k
    %whole = OpLoad %row %array
    %z = OpCompositeExtract ${T} %whole ${length - 1} ; under test
    OpStore %out0 %x
    OpStore %out1 %y
    OpStore %out2 %z
  j: (dice % ${length})
  k: (${global} % ${length})
  expected: >-
    a if ${k} == ${length - 1} else 0, c if ${j} == ${k} else b,
    c if ${j} == ${length - 1} else b if ${k} == ${length - 1} else a
