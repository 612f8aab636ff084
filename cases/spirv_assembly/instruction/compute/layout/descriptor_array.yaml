description: An array of three buffers, indexed by a constant, by workgroup, and by invocation.
include: ../kernel.inc.yaml
params:
  kind:
    storage: {storage: StorageBuffer, family: Storage}
    uniform: {storage: Uniform, family: Uniform}
  index:
    constant: {from: "%u32_5", chosen: 2}
    dynamic:
      from: "%group"
      chosen: i // 64 % 3
      capabilities: OpCapability ${family}BufferArrayDynamicIndexing
    non_uniform:
      from: "%dice"
      chosen: dice % 3
      capabilities: |
        OpCapability ShaderNonUniform
        OpCapability ${family}BufferArrayDynamicIndexing
        OpCapability ${family}BufferArrayNonUniformIndexing
        OpExtension "SPV_EXT_descriptor_indexing"
      marks: "OpDecorate %index NonUniform\nOpDecorate %at NonUniform"
let:
  marks: ""
  decorations: |
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %list ArrayStride 16
    ${data_binding}
    ${marks}
  definitions: |
    %list = OpTypeArray %u32 %size
    %block = OpTypeStruct %list
    %blocks = OpTypeArray %block %u32_3
    %ptr_blocks = OpTypePointer ${storage} %blocks
    %ptr_item = OpTypePointer ${storage} %u32
    %data = OpVariable %ptr_blocks ${storage}
  body: |
    %index = OpUMod %u32 ${from} %u32_3
    %at = OpAccessChain %ptr_item %data %index %u32_0 %local ; under test
    %x = OpLoad %u32 %at
    OpStore %out0 %x
  bind: {0: a, 1: b, 2: c, 3: dice, 4: out, 5: [one, two, {resource: one, offset: 512}]}
  expected: (one[4 * ${local}], two[4 * ${local}], one[128 + 4 * ${local}])[${chosen}]
buffers:
  one: {type: u32, count: 384, init: u32(random_bits(4))}
  two: {type: u32, count: 256, init: u32(random_bits(5))}
