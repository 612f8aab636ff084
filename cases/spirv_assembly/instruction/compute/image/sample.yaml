description: >-
  Sampling and gathering within and around a 2D image. Coordinates lie whole eighths of a texel past a centre,
  which every device resolves exactly.
include: image.inc.yaml
params:
  op:
    nearest: {instruction: "${sample} Lod %f0"}
    linear:
      instruction: ${sample} Lod %f0
      filter: linear
      value: >-
        sum(around[${corner} + ${right} * (k % 2) + ${down} * (k // 2) + ${channel}]
        * (1 - ${alpha}, ${alpha})[k % 2] * (1 - ${beta}, ${beta})[k // 2] for k in range(4))
      tolerance: 3 / 255
    offset: {instruction: "${sample} Lod|ConstOffset %f0 %offset", shift: "${offset_shift}"}
    projective:
      instruction: OpImageSampleProjExplicitLod %f32x4 %sampled %at3 Lod %f0
      scale: (2, 0.25)[${own_dice} >> 31]
    gather_red: {instruction: "${gather} %u32_0", value: "around[${corner} + ${square}]"}
    gather_alpha_offset:
      instruction: ${gather} %u32_3 ConstOffset %offset
      shift: ${offset_shift}
      value: around[${corner} + ${square} + 3]
    gather_green_dynamic_offset:
      needs: OpCapability ImageGatherExtended
      instruction: ${gather} %u32_1 Offset %own_offset
      shift: ${right} * (dice % 8) - ${down} * (dice % 4)
      value: around[${corner} + ${square} + 1]
    gather_blue_four_offsets:
      needs: OpCapability ImageGatherExtended
      instruction: ${gather} %u32_2 ConstOffsets %offsets
      shifts: (${offset_shift}, 0, 7 * ${right} - 8 * ${down}, 7 * ${right} + 7 * ${down})
      value: around[${corner} + ${shifts}[${channel}] + 2]
  address:
    repeat: {wrap_x: "${u} % 16", wrap_y: "${v} % 8"}
    mirrored_repeat: {wrap_x: "min(${u} % 32, ~${u} % 32)", wrap_y: "min(${v} % 16, ~${v} % 16)"}
    clamp_to_edge: {wrap_x: "clamp(${u}, 0, 15)", wrap_y: "clamp(${v}, 0, 7)"}
    clamp_to_border: {wrap_x: "${u}", wrap_y: "${v}"}
exclude:
  - {op: [projective, gather_green_dynamic_offset, gather_blue_four_offsets], address: [mirrored_repeat, clamp_to_edge]}
let:
  scalar: f32
  coordinate: f32
  filter: nearest
  sampler: {filter: "${filter}", address: "${address}", border: float_opaque_white}
  constants: |
    ${sampled_type}
    %least = OpConstant %i32 -8
    %most = OpConstant %i32 7
    %offset = OpConstantComposite %i32x2 %least %most
    %no_offset = OpConstantNull %i32x2
    %opposite = OpConstantComposite %i32x2 %most %least
    %far = OpConstantComposite %i32x2 %most %most
    %four_offsets = OpTypeArray %i32x2 %u32_4
    %offsets = OpConstantComposite %four_offsets %offset %no_offset %opposite %far
  sample: OpImageSampleExplicitLod %f32x4 %sampled %at2
  gather: OpImageGather %f32x4 %sampled %at2
  code: |
    ${combine}
    %right = OpBitwiseAnd %i32 %dice %u32_7
    %down = OpBitwiseAnd %i32 %dice %u32_3
    %up = OpSNegate %i32 %down
    %own_offset = OpCompositeConstruct %i32x2 %right %up
    %texel = ${instruction} ; under test
    ${report}

  # An invocation samples in column -18 to 21 and row -6 to 7 of a 16 by 8 image, 5 to 7 eighths into the texel.
  column: (${own_dice} >> 4) % 40 - 18 + (5 + ${own_dice} % 3) / 8
  row: (${own_dice} >> 12) % 14 - 6 + (5 + ${own_dice} % 5 % 3) / 8
  scale: 1
  coordinates: ((${column}) / 16, (${row}) / 8, 1, 0)[i % 4] * ${scale}
  # The weights of the next column and the next row in a linear filter.
  alpha: (1 + dice % 3) / 8
  beta: (1 + dice % 5 % 3) / 8

  # Expected values are looked up in `around`, whose component `i` belongs to the texel (u, v). One texel to the
  # right, or one down, is so many components further.
  u: (i // 4 % 64 - 32)
  v: (i // 256 - 16)
  right: 4
  down: 256
  offset_shift: -8 * ${right} + 7 * ${down}
  shift: 0
  # Where the sampled texel is in `around`, and from there the four that a gather returns.
  corner: ${right} * ((dice >> 4) % 40 - 18 + 32) + ${down} * ((dice >> 12) % 14 - 6 + 16) + ${shift}
  square: (${down}, ${down} + ${right}, ${right}, 0)[${channel}]
  value: around[${corner} + ${channel}]
  tolerance: 0.5 / 255
  check: {of: out, equals: "${value}", abs: "${tolerance}"}
buffers:
  # What the address mode makes of the 64 by 32 texels around the origin.
  around:
    type: vec4
    count: 2048
    init: picture[(${wrap_y} * 16 + ${wrap_x}) * 4 + i % 4] if 0 <= ${wrap_x} < 16 and 0 <= ${wrap_y} < 8 else 1
images:
  picture: {format: R8G8B8A8_UNORM, size: [16, 8], init: random(4)}
