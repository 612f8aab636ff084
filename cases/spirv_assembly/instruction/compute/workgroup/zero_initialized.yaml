description: Workgroup memory with a null initializer is zero in every workgroup, whatever the one before left there.
include: ../kernel.inc.yaml
params:
  scalar: [u32, u8, f64]
let:
  results: 2
  env: vulkan1.3
  interface: ${buffer_interface} %shared
  definitions: |
    %length = OpConstant %u32 67
    %list = OpTypeArray ${T} %length
    %null = OpConstantNull %list
    %ptr_list = OpTypePointer Workgroup %list
    %ptr_shared = OpTypePointer Workgroup ${T}
    %shared = OpVariable %ptr_list Workgroup %null
  body: |
    %index = OpIAdd %u32 %local %u32_3
    %own = OpAccessChain %ptr_shared %shared %index
    %other = OpAccessChain %ptr_shared %shared %local
    OpCopyMemory %out0 %own ; under test
    OpStore %own %c
    OpControlBarrier %workgroup %workgroup %sync_shared
    OpCopyMemory %out1 %other ; under test
  expected: 0, c[i - 3] if ${local} >= 3 else 0
