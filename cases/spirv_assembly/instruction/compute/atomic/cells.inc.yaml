# `atomic` works on %cell, which is number %index of `cells`: in a buffer, in an image, or copied to
# workgroup memory and back. An invocation's cell is its own number without the bits of `sharing`.
include: ../kernel.inc.yaml
let:
  home: ${memories[memory]}
  memories:
    buffer: &buffer
      scope: "%device"
      cells: data
      contended: (0, 1, 64, 65, 256, 257, 320, 321)
      definitions: "%data = OpVariable %to_value_block StorageBuffer"
      before: "%cell = OpAccessChain %to_value %data %k0 %index"
      after: ""
    workgroup:
      scope: "%workgroup"
      cells: data
      contended: (0, 1, 2, 3, 32, 33, 34, 35)
      definitions: |
        %data = OpVariable %to_value_block StorageBuffer
        %list = OpTypeArray %${t} %size
        %to_list = OpTypePointer Workgroup %list
        %to_shared = OpTypePointer Workgroup %${t}
        %shared = OpVariable %to_list Workgroup
      before: |
        %own = OpAccessChain %to_shared %shared %local
        %kept = OpAccessChain %to_value %data %k0 %n
        OpCopyMemory %own %kept
        OpControlBarrier %workgroup %workgroup %sync_shared
        %local_cell = OpISub %u32 %index %first
        %cell = OpAccessChain %to_shared %shared %local_cell
      after: |
        OpControlBarrier %workgroup %workgroup %sync_shared
        OpCopyMemory %kept %own
    image:
      <<: *buffer
      cells: picture
      definitions: |
        %u32x2 = OpTypeVector %u32 2
        %image = OpTypeImage %u32 2D 0 0 0 2 R32ui
        %to_image = OpTypePointer UniformConstant %image
        %to_texel = OpTypePointer Image %u32
        %data = OpVariable %to_image UniformConstant
      before: |
        %column = OpUMod %u32 %index %size
        %line = OpUDiv %u32 %index %size
        %xy = OpCompositeConstruct %u32x2 %column %line
        %cell = OpImageTexelPointer %to_texel %data %xy %k0
  wide: {u32: "", u64: OpCapability Int64Atomics}
  capabilities: ${wide[t]}
  sharing: 0
  initial: ${a_values}
  on: "%cell ${home.scope} %relaxed"
  decorations: ${data_binding}
  definitions: "%unshared = OpConstant %u32 ${0xffff - sharing}\n${home.definitions}"
  body: |
    %index = OpBitwiseAnd %u32 %n %unshared
    ${home.before}
    ${atomic}
    ${home.after}
  bind: {0: a, 1: b, 2: c, 3: s, 4: out, 5: "${home.cells}"}
  signed: i${8 * type.bytes}
buffers:
  data: {type: "${t}", count: "${count}", init: "${initial}"}
images:
  picture: {format: R32_UINT, size: [64, "${count // 64}"], init: "u32(data[i])"}
