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
        sum(around[${corner} + 4 * (k % 2) + 256 * (k // 2) + ${channel}]
        * (1 - ${alpha}, ${alpha})[k % 2] * (1 - ${beta}, ${beta})[k // 2] for k in range(4))
      tolerance: 3 / 255
    offset: {instruction: "${sample} Lod|ConstOffset %f0 %offset", shift: 4 * -8 + 256 * 7}
    projective:
      instruction: OpImageSampleProjExplicitLod %f32x4 %sampled %at3 Lod %f0
      scale: (2, 0.25)[${bits} >> 31]
    gather_red: {instruction: "${gather} %k0", value: "around[${corner} + ${square}]"}
    gather_alpha_offset:
      instruction: ${gather} %k3 ConstOffset %offset
      shift: 4 * -8 + 256 * 7
      value: around[${corner} + ${square} + 3]
    gather_green_dynamic_offset:
      needs: OpCapability ImageGatherExtended
      instruction: ${gather} %k1 Offset %own_offset
      shift: 4 * (s % 8) - 256 * (s % 4)
      value: around[${corner} + ${square} + 1]
    gather_blue_four_offsets:
      needs: OpCapability ImageGatherExtended
      instruction: ${gather} %k2 ConstOffsets %offsets
      value: around[${corner} + (4 * -8 + 256 * 7, 0, 4 * 7 + 256 * -8, 4 * 7 + 256 * 7)[${channel}] + 2]
  address:
    repeat: {wrap_x: "${u} % 16", wrap_y: "${v} % 8"}
    mirrored_repeat: {wrap_x: "min(${u} % 32, ~${u} % 32)", wrap_y: "min(${v} % 16, ~${v} % 16)"}
    clamp_to_edge: {wrap_x: "clamp(${u}, 0, 15)", wrap_y: "clamp(${v}, 0, 7)"}
    clamp_to_border: {wrap_x: "${u}", wrap_y: "${v}"}
exclude:
  - {op: [projective, gather_green_dynamic_offset, gather_blue_four_offsets], address: [mirrored_repeat, clamp_to_edge]}
let:
  t: f32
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
    %four_offsets = OpTypeArray %i32x2 %k4
    %offsets = OpConstantComposite %four_offsets %offset %no_offset %opposite %far
  sample: OpImageSampleExplicitLod %f32x4 %sampled %at2
  gather: OpImageGather %f32x4 %sampled %at2
  code: |
    ${combine}
    %right = OpBitwiseAnd %i32 %s %k7
    %down = OpBitwiseAnd %i32 %s %k3
    %up = OpSNegate %i32 %down
    %own_offset = OpCompositeConstruct %i32x2 %right %up
    %texel = ${instruction} ; under test
    ${report}
  scale: 1
  coordinates: >-
    (((${bits} >> 4) % 40 - 18 + (5 + ${bits} % 3) / 8) / 16, ((${bits} >> 12) % 14 - 6 + (5 + ${bits} % 5 % 3) / 8) / 8, 1, 0)[i % 4]
    * ${scale}
  alpha: (1 + s % 3) / 8
  beta: (1 + s % 5 % 3) / 8
  u: (i // 4 % 64 - 32)
  v: (i // 256 - 16)
  shift: 0
  corner: 4 * ((s >> 4) % 40 + 14) + 256 * ((s >> 12) % 14 + 10) + ${shift}
  square: (256, 260, 4, 0)[${channel}]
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
