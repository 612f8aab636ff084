description: Each mip level has a colour of its own, and each invocation asks for its own level.
include: image.inc.yaml
params:
  op:
    fetch:
      coordinate: i32
      place: 0, 0, 0, 0
      instruction: "%texel = OpImageFetch %f32x4 %picture %at2 Lod %level ; under test"
    lod: {instruction: "${sample} Lod %lod ; under test", place: "0.3, 0.6, ${own_dice} % 4 + (0.25, -0.25)[${own_dice} >> 31], 0"}
    lod_clamped:
      instruction: ${sample} Lod %lod ; under test
      place: 0.3, 0.6, ${own_dice} % 4, 0
      sampler: {min_lod: 1, max_lod: 2}
      level: clamp(dice % 4, 1, 2)
    gradient:
      instruction: |
        %along_x = OpCompositeConstruct %f32x2 %lod %f0
        %along_y = OpCompositeConstruct %f32x2 %f0 %lod
        ${sample} Grad %along_x %along_y ; under test
      place: 0.3, 0.6, 0.9 * 2 ** (${own_dice} % 4) / 20, 0
    size:
      needs: OpCapability ImageQuery
      instruction: |
        %extent = OpImageQuerySizeLod %u32x2 %picture %level ; under test
        %levels = OpImageQueryLevels %u32 %picture ; under test
        %answers = OpCompositeConstruct %u32x4 %extent %levels %level
        %texel = OpConvertUToF %f32x4 %answers
      place: 0, 0, 0, 0
      expected: 20 >> dice % 4, max(5 >> dice % 4, 1), 4, dice % 4
let:
  scalar: f32
  coordinate: f32
  constants: ${sampled_type}
  sample: "%texel = OpImageSampleExplicitLod %f32x4 %sampled %at2"
  code: |
    ${combine}
    %level = OpBitwiseAnd %u32 %dice %u32_3
    %lod = OpCompositeExtract %${coordinate} %at4 2
    ${instruction}
    ${report}
  coordinates: (${place})[i % 4]
  level: dice % 4
  expected: 10 * (${level}) + 1, 10 * (${level}) + 2, 10 * (${level}) + 3, 10 * (${level}) + 4
images:
  picture: {format: R32G32B32A32_SFLOAT, size: [20, 5], levels: 4}
steps:
  - clear: {image: picture, level: 0, color: [1, 2, 3, 4]}
  - clear: {image: picture, level: 1, color: [11, 12, 13, 14]}
  - clear: {image: picture, level: 2, color: [21, 22, 23, 24]}
  - clear: {image: picture, level: 3, color: [31, 32, 33, 34]}
  - dispatch: {groups: "${count // size}", bind: "${bind}"}
  - expect: ${check}
