# The places from which a shader can read the buffer `data`, as the variable %data of the type %block.
# `place` is one of `places`. Results go to %target, a storage buffer that holds the array type %targets.
include: kernel.inc.yaml
let:
  bind: &operands {0: a, 1: b, 2: c, 3: s, 4: out, 6: target}
  places:
    storage: &bound
      storage: StorageBuffer
      block: "OpDecorate %block Block\n${data_binding}"
      room: 16384
      size: 64
      access: StorageBuffer${bits}BitAccess
      dispatch: {groups: "${count // size}", bind: {<<: *operands, 5: data}}
    uniform: {<<: *bound, storage: Uniform, access: "UniformAndStorageBuffer${bits}BitAccess"}
    buffer_block: {<<: *bound, storage: Uniform, block: "OpDecorate %block BufferBlock\n${data_binding}"}
    push:
      storage: PushConstant
      block: OpDecorate %block Block
      room: 128
      size: 1 # Vulkan wants an index into push constants to be the same throughout a workgroup
      access: StoragePushConstant${bits}
      dispatch: {groups: "${count // size}", bind: *operands, push: data}
  size: ${place.size}
  blocks: |
    ${place.block}
    OpDecorate %target_block Block
    OpMemberDecorate %target_block 0 Offset 0
    OpDecorate %target DescriptorSet 0
    OpDecorate %target Binding 6
  block_variables: |
    %target_block = OpTypeStruct %targets
    %to_block = OpTypePointer ${place.storage} %block
    %to_target_block = OpTypePointer StorageBuffer %target_block
    %data = OpVariable %to_block ${place.storage}
    %target = OpVariable %to_target_block StorageBuffer
steps:
  - dispatch: ${place.dispatch}
  - expect: ${check}
