description: >-
  After a demote, a Volatile HelperInvocation reads true. The left column is demoted, and the right one
  learns through a derivative what it then reads.
shaders:
  demote:
    target_env: vulkan1.3
    spirv: |
      OpCapability Shader
      OpCapability DemoteToHelperInvocation
      OpCapability DerivativeControl
      OpMemoryModel Logical GLSL450
      OpEntryPoint Fragment %main "main" %position %helper %color
      OpExecutionMode %main OriginUpperLeft
      OpDecorate %position BuiltIn FragCoord
      OpDecorate %helper BuiltIn HelperInvocation
      OpDecorate %helper Volatile
      OpDecorate %color Location 0
      %void = OpTypeVoid
      %action = OpTypeFunction %void
      %bool = OpTypeBool
      %f32 = OpTypeFloat 32
      %vec4 = OpTypeVector %f32 4
      %zero = OpConstant %f32 0
      %one = OpConstant %f32 1
      %vec4_input = OpTypePointer Input %vec4
      %bool_input = OpTypePointer Input %bool
      %f32_output = OpTypePointer Output %f32
      %position = OpVariable %vec4_input Input
      %helper = OpVariable %bool_input Input
      %color = OpVariable %f32_output Output
      %main = OpFunction %void None %action
      %start = OpLabel
      %xyzw = OpLoad %vec4 %position
      %x = OpCompositeExtract %f32 %xyzw 0
      %on_the_left = OpFOrdLessThan %bool %x %one
      OpSelectionMerge %both None
      OpBranchConditional %on_the_left %left %both
      %left = OpLabel
      OpDemoteToHelperInvocation
      OpBranch %both
      %both = OpLabel
      %is_helper = OpLoad %bool %helper
      %flag = OpSelect %f32 %is_helper %one %zero  ; under test
      %right_minus_left = OpDPdxFine %f32 %flag
      OpStore %color %right_minus_left
      OpReturn
      OpFunctionEnd
buffers:
  corners: {type: vec4, init: [[-2, -2, 0, 1], [6, -2, 0, 1], [-2, 6, 0, 1]]}
images:
  picture: {format: R32_SFLOAT, size: [2, 2], init: 5}
steps:
  # The framebuffer's one quad lies within one triangle, so that it starts with no helpers.
  - draw: {fragment: demote, color: picture, attributes: [corners]}
  - expect: {of: picture, equals: "(5, -1)[x]"}
