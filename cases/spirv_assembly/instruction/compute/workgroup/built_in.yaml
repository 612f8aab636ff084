description: The IDs of invocations and workgroups, in a dispatch of 2 by 3 by 4 workgroups.
params:
  id:
    local_id: {name: LocalInvocationId, expected: "${local}"}
    workgroup_id: {name: WorkgroupId, expected: "${global} // ${side}"}
    workgroup_count: {name: NumWorkgroups, expected: "(2, 3, 4)[i % 3]"}
  shape:
    box: {w: 5, h: 3, d: 2}
    column: {w: 1, h: 1, d: 7}
let:
  side: (${w}, ${h}, ${d})[i % 3]
  global: (i // 3 % ${2 * w}, i // ${6 * w} % ${3 * h}, i // ${18 * w * h})[i % 3]
  local: ${global} % ${side}
shaders:
  main:
    spirv: |
      OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main" %global_id %tested
      OpExecutionMode %main LocalSize ${w} ${h} ${d}
      OpDecorate %global_id BuiltIn GlobalInvocationId
      OpDecorate %tested BuiltIn ${name} ; under test
      OpDecorate %line ArrayStride 16
      OpDecorate %plane ArrayStride ${32 * w}
      OpDecorate %grid ArrayStride ${96 * w * h}
      OpDecorate %block Block
      OpMemberDecorate %block 0 Offset 0
      OpDecorate %out DescriptorSet 0
      OpDecorate %out Binding 0
      %void = OpTypeVoid
      %action = OpTypeFunction %void
      %u32 = OpTypeInt 32 0
      %u32x3 = OpTypeVector %u32 3
      %u32_0 = OpConstant %u32 0
      %width = OpConstant %u32 ${2 * w}
      %height = OpConstant %u32 ${3 * h}
      %line = OpTypeArray %u32x3 %width
      %plane = OpTypeArray %line %height
      %grid = OpTypeRuntimeArray %plane
      %block = OpTypeStruct %grid
      %ptr_block = OpTypePointer StorageBuffer %block
      %ptr_id = OpTypePointer StorageBuffer %u32x3
      %ptr_input = OpTypePointer Input %u32x3
      %out = OpVariable %ptr_block StorageBuffer
      %global_id = OpVariable %ptr_input Input
      %tested = OpVariable %ptr_input Input
      %main = OpFunction %void None %action
      %entry = OpLabel
      %id = OpLoad %u32x3 %global_id
      %x = OpCompositeExtract %u32 %id 0
      %y = OpCompositeExtract %u32 %id 1
      %z = OpCompositeExtract %u32 %id 2
      %at = OpAccessChain %ptr_id %out %u32_0 %z %y %x
      OpCopyMemory %at %tested
      OpReturn
      OpFunctionEnd
buffers:
  out: {type: uvec3, count: "${24 * w * h * d}"}
steps:
  - dispatch: {groups: [2, 3, 4], bind: {0: out}}
  - expect: {of: out, equals: "${expected}"}
