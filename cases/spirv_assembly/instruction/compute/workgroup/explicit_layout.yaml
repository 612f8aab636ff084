description: Blocks in workgroup memory overlay one another, so words can be read back as other types.
include: ../kernel.inc.yaml
params:
  view:
    i32: {declared: "", bytes: 4, capability: "", widen: OpBitcast}
    u16:
      declared: "%u16 = OpTypeInt 16 0"
      bytes: 2
      capability: "OpCapability Int16\nOpCapability WorkgroupMemoryExplicitLayout16BitAccessKHR"
      widen: OpUConvert
    u8:
      declared: "%u8 = OpTypeInt 8 0"
      bytes: 1
      capability: "OpCapability Int8\nOpCapability WorkgroupMemoryExplicitLayout8BitAccessKHR"
      widen: OpUConvert
let:
  env: vulkan1.2
  interface: ${buffer_interface} %as_words %as_parts
  capabilities: |
    ${capability}
    OpCapability WorkgroupMemoryExplicitLayoutKHR
    OpExtension "SPV_KHR_workgroup_memory_explicit_layout"
  decorations: |
    OpDecorate %list ArrayStride 4
    OpDecorate %list_block Block
    OpMemberDecorate %list_block 0 Offset 0
    OpDecorate %parts ArrayStride ${bytes}
    OpDecorate %part_block Block
    OpMemberDecorate %part_block 0 Offset 16
    OpDecorate %as_words Aliased
    OpDecorate %as_parts Aliased
  definitions: |
    ${declared}
    %length = OpConstant %u32 ${240 // bytes}
    %list = OpTypeArray %u32 %size
    %list_block = OpTypeStruct %list
    %parts = OpTypeArray %${view} %length
    %part_block = OpTypeStruct %parts
    %ptr_list_block = OpTypePointer Workgroup %list_block
    %ptr_part_block = OpTypePointer Workgroup %part_block
    %ptr_shared = OpTypePointer Workgroup %u32
    %ptr_part = OpTypePointer Workgroup %${view}
    %as_words = OpVariable %ptr_list_block Workgroup
    %as_parts = OpVariable %ptr_part_block Workgroup
  body: |
    %own = OpAccessChain %ptr_shared %as_words %u32_0 %local
    OpStore %own %c
    OpControlBarrier %workgroup %workgroup %sync_shared
    %index = OpUMod %u32 %dice %length
    %part_at = OpAccessChain %ptr_part %as_parts %u32_0 %index
    %part = OpLoad %${view} %part_at ; under test
    %x = ${widen} %u32 %part ; under test
    OpStore %out0 %x
  byte: (16 + dice % ${240 // bytes} * ${bytes})
  expected: ${view}(c[${group_start} + ${byte} // 4] >> ${byte} % 4 * 8)
