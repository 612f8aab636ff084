description: OpArrayLength counts the whole elements between the array's offset and the end of the bound range.
include: ../kernel.inc.yaml
params:
  array:
    words: {offset: 4, stride: 4}
    padded: {offset: 20, stride: 12}
    wide: {offset: 256, stride: 80}
  range:
    whole: {start: 0, bytes: 2048, binding: data}
    part: {start: 256, bytes: 1000, binding: {resource: data, offset: 256, size: 1000}}
    dynamic: {start: 768, bytes: 512, binding: {resource: data, offset: 256, dynamic_offset: 512, size: 512}}
let:
  results: 2
  decorations: |
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpMemberDecorate %block 1 Offset ${offset}
    OpDecorate %tail ArrayStride ${stride}
    ${data_binding}
  definitions: |
    %tail = OpTypeRuntimeArray %u32
    %block = OpTypeStruct %u32 %tail
    %ptr_block = OpTypePointer StorageBuffer %block
    %data = OpVariable %ptr_block StorageBuffer
  body: |
    %length = OpArrayLength %u32 %data 1 ; under test
    %index = OpUMod %u32 %dice %length
    %at = OpAccessChain %ptr_word %data %u32_1 %index
    %x = OpLoad %u32 %at
    OpStore %out0 %length
    OpStore %out1 %x
  bind: {0: a, 1: b, 2: c, 3: dice, 4: out, 5: "${binding}"}
  length: ${(bytes - offset) // stride}
  expected: ${length}, data[(${start + offset} + dice % ${length} * ${stride}) // 4]
buffers:
  data: {type: u32, count: 512, init: u32(random_bits(4))}
