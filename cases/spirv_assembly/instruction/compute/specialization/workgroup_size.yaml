description: The workgroup size comes from specialization constants, and the local IDs follow it.
include: ../kernel.inc.yaml
params:
  way:
    built_in:
      modes: OpExecutionMode %main LocalSize 1 1 1
      mark: OpDecorate %extent BuiltIn WorkgroupSize
    local_size_id:
      env: vulkan1.3
      others: ${buffer_interface}
      modes: OpExecutionModeId %main LocalSizeId %width %height %depth
      mark: ""
  extent:
    default: {w: 4, h: 2, d: 3, specialization: {}}
    line: {w: 128, h: 1, d: 1, specialization: {0: 128, 1: 1, 2: 1}}
    only_y: {w: 4, h: 8, d: 3, specialization: {1: 8}}
    deep: {w: 1, h: 3, d: 16, specialization: {0: 1, 1: 3, 2: 16}}
let:
  size: ${w * h * d}
  results: 4
  others: ""
  interface: "%local_id ${others}"
  decorations: |
    OpDecorate %width SpecId 0
    OpDecorate %height SpecId 1
    OpDecorate %depth SpecId 2
    OpDecorate %local_id BuiltIn LocalInvocationId
    ${mark}
  definitions: |
    %width = OpSpecConstant %u32 4
    %height = OpSpecConstant %u32 2
    %depth = OpSpecConstant %u32 3
    %extent = OpSpecConstantComposite %u32x3 %width %height %depth ; under test
    %local_id = OpVariable %ptr_input3 Input
  body: |
    %id = OpLoad %u32x3 %local_id
    %x = OpCompositeExtract %u32 %id 0
    %y = OpCompositeExtract %u32 %id 1
    %z = OpCompositeExtract %u32 %id 2
    %third = OpUMod %u32 %dice %u32_3
    %side = OpVectorExtractDynamic %u32 %extent %third
    OpStore %out0 %x
    OpStore %out1 %y
    OpStore %out2 %z
    OpStore %out3 %side
  expected: ${local} % ${w}, ${local} // ${w} % ${h}, ${local} // ${w * h}, (${w}, ${h}, ${d})[dice % 3]
