description: Two Aliased variables, of the same or different types, are backed by one buffer.
include: ../kernel.inc.yaml
params:
  through:
    two_bindings:
      binding: 6
      bind: {0: a, 1: b, 2: c, 3: dice, 4: out, 5: data, 6: data}
      # Vulkan's memory model orders accesses through different descriptors only if they are coherent.
      coherence: "OpDecorate %data Coherent\nOpDecorate %view Coherent"
    one_binding: {binding: 5, coherence: "", bind: "${bind_data}"}
  view:
    words: {item: u32, declared: "", index: "%word", stride: 4, cast: OpCopyObject}
    floats: {item: f32, declared: "", index: "%word", stride: 4, cast: OpBitcast}
    vectors: {item: i32, element: ivec2, declared: "%ivec2 = OpTypeVector %i32 2", index: "%global %coin0_bit", stride: 8, cast: OpBitcast}
  order:
    write_through_view:
      accesses: |
        OpStore %plain %a
        OpStore %viewed %value
        %x = OpLoad %u32 %plain
      expected: a if ${coin0} else c
    read_through_view:
      accesses: |
        OpStore %plain %c
        %seen = OpLoad %${item} %viewed
        OpStore %plain %a
        %x = ${cast} %u32 %seen
      expected: data[2 * i + 1] if ${coin0} else c
let:
  element: ${item}
  # Bits of normal floats, which every view keeps.
  c_values: f32_bits(random(2) + 1)
  decorations: |
    ${data_binding}
    OpDecorate %data Aliased
    OpDecorate %view DescriptorSet 0
    OpDecorate %view Binding ${binding}
    OpDecorate %view Aliased
    ${coherence}
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %elements ArrayStride ${stride}
  definitions: |
    ${declared}
    %elements = OpTypeRuntimeArray %${element}
    %block = OpTypeStruct %elements
    %ptr_block = OpTypePointer StorageBuffer %block
    %ptr_item = OpTypePointer StorageBuffer %${item}
    %data = OpVariable %ptr_word_block StorageBuffer
    %view = OpVariable %ptr_block StorageBuffer
  body: |
    %even = OpIMul %u32 %global %u32_2
    %word = OpIAdd %u32 %even %coin0_bit
    %plain = OpAccessChain %ptr_word %data %u32_0 %even
    %viewed = OpAccessChain %ptr_item %view %u32_0 ${index} ; under test
    %value = ${cast} %${item} %c
    ${accesses}
    OpStore %out0 %x
buffers:
  data: {type: u32, count: "${2 * count}", init: "f32_bits(random(4) + 2)"}
