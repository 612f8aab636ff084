# Runs the instructions in `atomic` on the pointer %cell. `memory` says where the cells are: in a buffer, in an
# image, or in workgroup memory, to which they are copied from the buffer and back.
#
# An invocation's cell has the number of the invocation with the bits of `sharing` cleared. So with `sharing` 0
# each has its own, and with 63 a whole workgroup shares one. `contended` lists eight invocations that share
# cell 0 when `sharing` is the last of them.
include: ../kernel.inc.yaml
let:
  home: ${memories[memory]}
  memories:
    buffer: &buffer
      scope: "%device"
      cells: data
      contended: (0, 1, 64, 65, 256, 257, 320, 321)
      definitions: "%data = OpVariable %ptr_value_block StorageBuffer"
      before: "%cell = OpAccessChain %ptr_value %data %u32_0 %index"
      after: ""
    workgroup:
      scope: "%workgroup"
      cells: data
      contended: (0, 1, 2, 3, 32, 33, 34, 35)
      definitions: |
        %data = OpVariable %ptr_value_block StorageBuffer
        %list = OpTypeArray ${T} %size
        %ptr_list = OpTypePointer Workgroup %list
        %ptr_shared = OpTypePointer Workgroup ${T}
        %shared = OpVariable %ptr_list Workgroup
      before: |
        %own = OpAccessChain %ptr_shared %shared %local
        %kept = OpAccessChain %ptr_value %data %u32_0 %global
        OpCopyMemory %own %kept
        OpControlBarrier %workgroup %workgroup %sync_shared
        %local_cell = OpISub %u32 %index %group_start
        %cell = OpAccessChain %ptr_shared %shared %local_cell
      after: |
        OpControlBarrier %workgroup %workgroup %sync_shared
        OpCopyMemory %kept %own
    image:
      <<: *buffer
      cells: picture
      definitions: |
        %u32x2 = OpTypeVector %u32 2
        %image = OpTypeImage %u32 2D 0 0 0 2 R32ui
        %ptr_image = OpTypePointer UniformConstant %image
        %ptr_texel = OpTypePointer Image %u32
        %data = OpVariable %ptr_image UniformConstant
      before: |
        %column = OpUMod %u32 %index %size
        %line = OpUDiv %u32 %index %size
        %xy = OpCompositeConstruct %u32x2 %column %line
        %cell = OpImageTexelPointer %ptr_texel %data %xy %u32_0
  wide: {u32: "", u64: OpCapability Int64Atomics}
  capabilities: ${wide[scalar]}
  sharing: 0
  initial: ${a_values}
  on: "%cell ${home.scope} %relaxed"
  decorations: ${data_binding}
  definitions: "%unshared = OpConstant %u32 ${0xffff - sharing}\n${home.definitions}"
  body: |
    %index = OpBitwiseAnd %u32 %global %unshared
    ${home.before}
    ${atomic}
    ${home.after}
  bind: {0: a, 1: b, 2: c, 3: dice, 4: out, 5: "${home.cells}"}
  signed: i${8 * type.bytes}
buffers:
  data: {type: "${scalar}", count: "${count}", init: "${initial}"}
images:
  picture: {format: R32_UINT, size: [64, "${count // 64}"], init: "u32(data[i])"}
