description: Comparing and subtracting pointers.
include: ../row.inc.yaml
params:
  op:
    equal: {test: "%holds = OpPtrEqual %bool %at_j %at_k ; under test", x: "c if ${j} == ${k} else a"}
    not_equal: {test: "%holds = OpPtrNotEqual %bool %at_j %at_k ; under test", x: "c if ${j} != ${k} else a"}
    equal_to_null:
      test: "%maybe = OpSelect %ptr_item %coin0 %at_j %null\n%holds = OpPtrEqual %bool %maybe %null ; under test"
      x: a if ${coin0} else c
    difference: {code: "${pointers}\n%x = OpPtrDiff %u32 %at_j %at_k ; under test", x: "${j} - ${k}"}
    walk_to_end:
      code: |
        ${pointers}
        OpBranch %loop
        %loop = OpLabel
        %pointer = OpPhi %ptr_item %e0 %entry %further %step
        %sum = OpPhi %u32 %c %entry %x %step
        %item = OpLoad %u32 %pointer
        %x = OpIAdd %u32 %sum %item
        %more = OpPtrNotEqual %bool %pointer %at_j ; under test
        OpLoopMerge %done %step None
        OpBranchConditional %more %step %done
        %step = OpLabel
        %further = OpPtrAccessChain %ptr_item %pointer %u32_1
        OpBranch %loop
        %done = OpLabel
      x: c + (a, a + b, a + b + 7)[${j}]
  memory: [storage, workgroup]
let:
  env: vulkan1.2
  interface: ${buffer_interface} %data
  capabilities: OpCapability VariablePointers
  own_definitions: "%null = OpConstantNull %ptr_item"
  pointers: |
    %at_j = OpAccessChain %ptr_item %row %j
    %at_k = OpPtrAccessChain %ptr_item %e0 %k
  code: "${pointers}\n${test}\n%x = OpSelect %u32 %holds %c %a"
  final: ${old}
