description: A pointer that leads into a different buffer from one invocation to the next.
include: ../kernel.inc.yaml
params:
  way:
    select_element: "%pointer = OpSelect %to_value %p %a_at %c_at ; under test"
    select_array: |
      %a_array = OpAccessChain %to_values %a_buffer %k0
      %c_array = OpAccessChain %to_values %c_buffer %k0
      %array = OpSelect %to_values %p %a_array %c_array ; under test
      %pointer = OpAccessChain %to_value %array %n
    phi: |
      OpSelectionMerge %join None
      OpBranchConditional %p %then %join
      %then = OpLabel
      OpBranch %join
      %join = OpLabel
      %pointer = OpPhi %to_value %a_at %then %c_at %entry ; under test
  t: [u32, f64]
let:
  results: 3
  capabilities: OpCapability VariablePointers
  definitions: "%to_values = OpTypePointer StorageBuffer %values"
  body: |
    ${way}
    OpCopyMemory %out0 %pointer
    OpStore %pointer %b
    OpCopyMemory %out1 %a_at
    OpCopyMemory %out2 %c_at
  expected: a if ${p} else c, b if ${p} else a, c if ${p} else b
