# One invocation replaces the word `%before` with `%after`. `vkrunner convert` makes one file of such a case.
let: {header: "", modes: "", definitions: ""}
shaders:
  main:
    spirv: |
      OpCapability Shader
      ${header}
      %glsl = OpExtInstImport "GLSL.std.450"
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
      ${modes}
      OpDecorate %block Block
      OpMemberDecorate %block 0 Offset 0
      OpDecorate %buffer DescriptorSet 0
      OpDecorate %buffer Binding 0
      %void = OpTypeVoid
      %action = OpTypeFunction %void
      %u32 = OpTypeInt 32 0
      %zero = OpConstant %u32 0
      %block = OpTypeStruct %u32
      %block_pointer = OpTypePointer StorageBuffer %block
      %word_pointer = OpTypePointer StorageBuffer %u32
      %buffer = OpVariable %block_pointer StorageBuffer
      ${definitions}
      %main = OpFunction %void None %action
      %start = OpLabel
      %word = OpAccessChain %word_pointer %buffer %zero
      %before = OpLoad %u32 %word
      ${code}
      OpStore %word %after
      OpReturn
      OpFunctionEnd
buffers:
  word: {type: u32, init: ["${before}"]}
steps:
  - dispatch: {groups: 1, bind: {0: word}}
  - expect: {of: word, equals: "${after}"}
