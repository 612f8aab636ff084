description: A pointer that leads into a different buffer from one invocation to the next.
include: ../kernel.inc.yaml
params:
  way:
    select_element: "%pointer = OpSelect %ptr_value %coin0 %a_at %c_at ; under test"
    select_array: |
      %a_array = OpAccessChain %ptr_values %a_buffer %u32_0
      %c_array = OpAccessChain %ptr_values %c_buffer %u32_0
      %array = OpSelect %ptr_values %coin0 %a_array %c_array ; under test
      %pointer = OpAccessChain %ptr_value %array %global
    phi: |
      OpSelectionMerge %join None
      OpBranchConditional %coin0 %then %join
      %then = OpLabel
      OpBranch %join
      %join = OpLabel
      %pointer = OpPhi %ptr_value %a_at %then %c_at %entry ; under test
  scalar: [u32, f64]
let:
  results: 3
  capabilities: OpCapability VariablePointers
  definitions: "%ptr_values = OpTypePointer StorageBuffer %values"
  body: |
    ${way}
    OpCopyMemory %out0 %pointer
    OpStore %pointer %b
    OpCopyMemory %out1 %a_at
    OpCopyMemory %out2 %c_at
  expected: a if ${coin0} else c, b if ${coin0} else a, c if ${coin0} else b
