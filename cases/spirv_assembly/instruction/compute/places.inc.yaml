# The kinds of memory from which a shader can read the buffer `data`.
#
# A family sets `place` to one of `places`, and defines two types: %block, which holds the input, and the array
# %targets, which holds the results. It puts `blocks` among its decorations and `block_variables` after these
# types, and gets the variables %data and %target.
include: kernel.inc.yaml
let:
  bind: &operands {0: a, 1: b, 2: c, 3: dice, 4: out, 6: target}
  places:
    storage: &bound
      storage: StorageBuffer
      block: "OpDecorate %block Block\n${data_binding}"
      room: 16384  # bytes that every device can bind
      size: 64
      access: StorageBuffer${bits}BitAccess  # the capability for 8- or 16-bit values there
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
    %ptr_block = OpTypePointer ${place.storage} %block
    %ptr_target_block = OpTypePointer StorageBuffer %target_block
    %data = OpVariable %ptr_block ${place.storage}
    %target = OpVariable %ptr_target_block StorageBuffer
steps:
  - dispatch: ${place.dispatch}
  - expect: ${check}
