description: >-
  Under the Vulkan memory model, an invocation that acquires another's flag sees the value written before it.
  One that finds no flag yet reads the same value from the input, so nothing waits and nothing races.
include: ../kernel.inc.yaml
params:
  scope:
    workgroup: {value: 2, partner: 37}
    queue_family: {value: 5, partner: 67}
let:
  env: vulkan1.2
  interface: ${buffer_interface} %data
  capabilities: OpCapability VulkanMemoryModel
  memory_model: Logical Vulkan
  definitions: |
    %scope = OpConstant %u32 ${value}
    %partner = OpConstant %u32 ${partner}
    %release = OpConstant %u32 0x2044
    %acquire = OpConstant %u32 0x4042
    %data = OpVariable %ptr_value_block StorageBuffer
  body: |
    %other = OpBitwiseXor %u32 %global %partner
    %flag = OpAccessChain %ptr_value %data %u32_0 %global
    %own_n1 = OpIAdd %u32 %global %count
    %message = OpAccessChain %ptr_value %data %u32_0 %own_n1
    %other_flag = OpAccessChain %ptr_value %data %u32_0 %other
    %other_n1 = OpIAdd %u32 %other %count
    %other_message = OpAccessChain %ptr_value %data %u32_0 %other_n1
    %other_input = OpAccessChain %ptr_value %c_buffer %u32_0 %other
    OpStore %message %c NonPrivatePointer
    OpAtomicStore %flag %scope %release %u32_1 ; under test
    %raised = OpAtomicLoad %u32 %other_flag %scope %acquire
    OpSelectionMerge %join None
    OpSwitch %raised %late 1 %early
    %early = OpLabel
    %passed = OpLoad %u32 %other_message NonPrivatePointer
    OpBranch %join
    %late = OpLabel
    %given = OpLoad %u32 %other_input
    OpBranch %join
    %join = OpLabel
    %x = OpPhi %u32 %passed %early %given %late
    OpStore %out0 %x
  expected: c[i ^ ${partner}]
  bind: ${bind_data}
  decorations: ${data_binding}
buffers:
  data: {type: u32, count: "${2 * count}", init: 0}
