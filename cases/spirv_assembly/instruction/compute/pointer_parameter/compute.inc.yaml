# Each invocation calls the program's `%test` with its global index.
include: ../../pointer_parameter.inc.yaml
let: {workgroup_size: 1, rows: 16}
shaders:
  main:
    spirv: |
      OpCapability Shader
      ${capabilities}
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main" %invocation
      OpExecutionMode %main LocalSize ${workgroup_size} 1 1
      OpDecorate %invocation BuiltIn GlobalInvocationId
      OpDecorate %results DescriptorSet 0
      OpDecorate %results Binding 0
      ${program.decorations}
      ${basics}
      %uvec3 = OpTypeVector %u32 3
      %input_uvec3 = OpTypePointer Input %uvec3
      %invocation = OpVariable %input_uvec3 Input
      ${program.definitions}

      %main = OpFunction %void None %action
      %main_start = OpLabel
      %xyz = OpLoad %uvec3 %invocation
      %x = OpCompositeExtract %u32 %xyz 0
      %tested = OpFunctionCall %void %test %x
      OpReturn
      OpFunctionEnd
buffers:
  results: {type: f32, count: 128}
steps:
  - dispatch: {groups: "${groups}", bind: {0: results}}
  - expect: {of: results, equals: "${expected}"}
