description: A reference value is compared with one texel of a depth image, or with four.
include: image.inc.yaml
params:
  op:
    sample:
      results: 1
      instruction: |
        %passed = OpImageSampleDrefExplicitLod %f32 %sampled %at2 %reference Lod %f0 ; under test
        OpStore %out0 %passed
      step: 0
    gather:
      instruction: "%texel = OpImageDrefGather %f32x4 %sampled %at2 %reference ; under test\n${report}"
      step: (16, 17, 1, 0)[${channel}]
  compare: {less: "<", greater_or_equal: ">=", equal: "=="}
let:
  scalar: f32
  coordinate: f32
  sampler: {compare: "${compare.label}"}
  constants: ${sampled_type}
  code: |
    ${combine}
    %reference = OpCompositeExtract %f32 %at4 2
    ${instruction}
  coordinates: ((${own_dice} % 15 + 0.75) / 16, ((${own_dice} >> 8) % 15 + 0.75) / 16, (${own_dice} >> 16) % 5 / 4, 0)[i % 4]
  check: {of: out, equals: "(dice >> 16) % 5 / 4 ${compare} picture[(dice >> 8) % 15 * 16 + dice % 15 + ${step}]"}
images:
  picture: {format: D32_SFLOAT, size: [16, 16], init: random_bits(4) % 5 / 4}
