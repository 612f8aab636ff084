description: The Element of OpPtrAccessChain is signed, also for a physical pointer.
shaders:
  main:
    spirv: |
      OpCapability Shader
      OpCapability PhysicalStorageBufferAddresses
      OpExtension "SPV_KHR_physical_storage_buffer"
      OpMemoryModel PhysicalStorageBuffer64 GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
      OpDecorate %words ArrayStride 4
      OpDecorate %word_pointer ArrayStride 4
      OpDecorate %block Block
      OpMemberDecorate %block 0 Offset 0
      OpDecorate %holder Block
      OpMemberDecorate %holder 0 Offset 0
      OpDecorate %address DescriptorSet 0
      OpDecorate %address Binding 0
      %void = OpTypeVoid
      %action = OpTypeFunction %void
      %i32 = OpTypeInt 32 1
      %zero = OpConstant %i32 0
      %two = OpConstant %i32 2
      %minus_one = OpConstant %i32 -1
      %words = OpTypeRuntimeArray %i32
      %block = OpTypeStruct %words
      %block_pointer = OpTypePointer PhysicalStorageBuffer %block
      %word_pointer = OpTypePointer PhysicalStorageBuffer %i32
      %holder = OpTypeStruct %block_pointer
      %holder_pointer = OpTypePointer Uniform %holder
      %address_pointer = OpTypePointer Uniform %block_pointer
      %address = OpVariable %holder_pointer Uniform
      %main = OpFunction %void None %action
      %start = OpLabel
      %address_at = OpAccessChain %address_pointer %address %zero
      %data = OpLoad %block_pointer %address_at
      %third = OpAccessChain %word_pointer %data %zero %two
      %second = OpPtrAccessChain %word_pointer %third %minus_one  ; under test
      %value = OpLoad %i32 %second Aligned 4
      OpStore %third %value Aligned 4
      OpReturn
      OpFunctionEnd
buffers:
  data: {type: i32, init: [10, 20, 30]}
  address: {type: u64, init: [device_address(data), 0]}
steps:
  - dispatch: {groups: 1, bind: {0: address}}
  - expect: {of: data, equals: [10, 20, 20]}
