description: >-
  Structs of {uint x; uvec3 v; uint y; uint list[3]; {uvec2 u; uint w} inner[2]} are copied from one layout to another.
include: ../places.inc.yaml
params:
  from: [storage, uniform, buffer_block, push]
  rule:
    std140: {into: std430}
    std430: {into: reordered}
    relaxed: {into: std140}
    reordered: {into: relaxed}
    scalar: {into: scalar}
  method:
    copy_logical:
      env: vulkan1.2
      interface: ${buffer_interface} %data %target
      code: |
        %whole = OpLoad %item %from
        %copy = OpCopyLogical %new_item %whole ; under test
        OpStore %to %copy
    members:
      code: |
        %whole = OpLoad %item %from
        %x = OpCompositeExtract %u32 %whole 0 ; under test
        %v_at = OpAccessChain %ptr_v %from %u32_1
        %v = OpLoad %u32x3 %v_at
        %y_at = OpAccessChain %ptr_scalar %from %u32_2
        %y = OpLoad %u32 %y_at
        %old_list = OpCompositeExtract %list %whole 3 ; under test
        %l0 = OpCompositeExtract %u32 %old_list 0 ; under test
        %l1 = OpCompositeExtract %u32 %old_list 1 ; under test
        %l2_at = OpAccessChain %ptr_scalar %from %u32_3 %u32_2
        %l2 = OpLoad %u32 %l2_at
        %l = OpCompositeConstruct %new_list %l0 %l1 %l2
        %u = OpCompositeExtract %uvec2 %whole 4 0 0 ; under test
        %w = OpCompositeExtract %u32 %whole 4 0 1 ; under test
        %head = OpCompositeConstruct %new_inner %u %w
        %heads = OpCompositeConstruct %new_inners %head %head
        %copy = OpCompositeConstruct %new_item %x %v %y %l %heads ; under test
        OpStore %to %copy
        %u_from = OpAccessChain %ptr_u %from %u32_4 %u32_1 %u32_0
        %u_to = OpAccessChain %ptr_new_u %to %u32_4 %u32_1 %u32_0
        OpCopyMemory %u_to %u_from
        %w_from = OpAccessChain %ptr_scalar %from %u32_4 %u32_1 %u32_1
        %w_to = OpAccessChain %ptr_value %to %u32_4 %u32_1 %u32_1
        OpCopyMemory %w_to %w_from
exclude:
  - {from: [buffer_block, push], method: copy_logical}
  - {from: storage, method: members}
  - {from: buffer_block, rule: [std140, relaxed, scalar]}
let:
  # Offsets and strides, in words.
  layouts:
    std140: {x: 0, v: 4, y: 7, list: 8, list_step: 4, inner: 20, inner_step: 4, stride: 28}
    std430: {x: 0, v: 4, y: 7, list: 8, list_step: 1, inner: 12, inner_step: 4, stride: 20}
    relaxed: {x: 0, v: 1, y: 4, list: 5, list_step: 1, inner: 8, inner_step: 4, stride: 16}
    reordered: {x: 23, v: 20, y: 16, list: 8, list_step: 2, inner: 0, inner_step: 4, stride: 24}
    scalar: {x: 0, v: 1, y: 4, list: 5, list_step: 1, inner: 8, inner_step: 3, stride: 14}
  old: ${layouts[rule]}
  new: ${layouts[into]}
  # The struct has 14 scalars. These give the word that holds scalar number `k`, in each layout.
  old_words: >-
    (${old.x}, ${old.v} + k - 1, ${old.y}, ${old.list} + (k - 5) * ${old.list_step},
    ${old.inner} + (k - 8) // 3 * ${old.inner_step} + (k - 8) % 3)[${member}]
  new_words: >-
    (${new.x}, ${new.v} + k - 1, ${new.y}, ${new.list} + (k - 5) * ${new.list_step},
    ${new.inner} + (k - 8) // 3 * ${new.inner_step} + (k - 8) % 3)[${member}]
  member: (0, 1, 1, 1, 2, 3, 3, 3, 4, 4, 4, 4, 4, 4)[k]
  place: ${places[from]}
  count: 128
  length: ${min(count, place.room // 4 // old.stride)}
  decorations: |
    ${blocks}
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %items ArrayStride ${4 * old.stride}
    OpDecorate %list ArrayStride ${4 * old.list_step}
    OpDecorate %inners ArrayStride ${4 * old.inner_step}
    OpMemberDecorate %inner 0 Offset 0
    OpMemberDecorate %inner 1 Offset 8
    OpMemberDecorate %item 0 Offset ${4 * old.x}
    OpMemberDecorate %item 1 Offset ${4 * old.v}
    OpMemberDecorate %item 2 Offset ${4 * old.y}
    OpMemberDecorate %item 3 Offset ${4 * old.list}
    OpMemberDecorate %item 4 Offset ${4 * old.inner}
    OpDecorate %targets ArrayStride ${4 * new.stride}
    OpDecorate %new_list ArrayStride ${4 * new.list_step}
    OpDecorate %new_inners ArrayStride ${4 * new.inner_step}
    OpMemberDecorate %new_inner 0 Offset 0
    OpMemberDecorate %new_inner 1 Offset 8
    OpMemberDecorate %new_item 0 Offset ${4 * new.x}
    OpMemberDecorate %new_item 1 Offset ${4 * new.v}
    OpMemberDecorate %new_item 2 Offset ${4 * new.y}
    OpMemberDecorate %new_item 3 Offset ${4 * new.list}
    OpMemberDecorate %new_item 4 Offset ${4 * new.inner}
  definitions: |
    %length = OpConstant %u32 ${length}
    %uvec2 = OpTypeVector %u32 2
    %list = OpTypeArray %u32 %u32_3
    %inner = OpTypeStruct %uvec2 %u32
    %inners = OpTypeArray %inner %u32_2
    %item = OpTypeStruct %u32 %u32x3 %u32 %list %inners
    %items = OpTypeArray %item %length
    %block = OpTypeStruct %items
    %new_list = OpTypeArray %u32 %u32_3
    %new_inner = OpTypeStruct %uvec2 %u32
    %new_inners = OpTypeArray %new_inner %u32_2
    %new_item = OpTypeStruct %u32 %u32x3 %u32 %new_list %new_inners
    %targets = OpTypeRuntimeArray %new_item
    %ptr_item = OpTypePointer ${place.storage} %item
    %ptr_scalar = OpTypePointer ${place.storage} %u32
    %ptr_u = OpTypePointer ${place.storage} %uvec2
    %ptr_v = OpTypePointer ${place.storage} %u32x3
    %ptr_new_u = OpTypePointer StorageBuffer %uvec2
    %ptr_new_item = OpTypePointer StorageBuffer %new_item
    ${block_variables}
  body: |
    %index = OpUMod %u32 %dice %length
    %from = OpAccessChain %ptr_item %data %u32_0 %index
    %to = OpAccessChain %ptr_new_item %target %u32_0 %global
    ${code}
  check:
    of: target
    where: sources[i % ${new.stride}]
    equals: data[dice[i // ${new.stride}] % ${length} * ${old.stride} + sources[i % ${new.stride}] - 1]
buffers:
  # For each word of a new struct, 1 + the word of the old one that it comes from; 0 for padding.
  sources: {type: u32, count: "${new.stride}", init: "sum(1 + ${old_words} for k in range(14) if ${new_words} == i)"}
  data: {type: u32, count: "${length * old.stride}", init: u32(random_bits(4))}
  target: {type: u32, count: "${count * new.stride}"}
