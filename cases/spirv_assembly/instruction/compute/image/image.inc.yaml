# Runs `code` on the image `picture`, with different coordinates in each invocation.
#
# A family must give:
#   code          instructions on %picture. They have the coordinates as %at4, and the first one, two or three
#                 of them as %at1, %at2 and %at3. If they define %texel, `report` stores its four components
#   coordinates   four values for each invocation, of the type `coordinate`
# In `expected` and `check`, `channel` is the component of %texel that is being checked.
include: ../kernel.inc.yaml
let:
  results: 4
  channel: (i // ${count})
  # The operands of OpTypeImage. A `usage` of 1 is sampled, and 2 is storage.
  dim: 2D
  arrayed: 0
  usage: 1
  declared: Unknown
  coordinate: i32
  constants: ""
  resource: picture
  # For `coordinates`, which has four components for each invocation: that invocation's %dice.
  own_dice: dice[i // 4]
  capabilities: ${needs}
  needs: ""
  decorations: |
    ${data_binding}
    OpDecorate %places DescriptorSet 0
    OpDecorate %places Binding 6
    OpDecorate %sampler DescriptorSet 0
    OpDecorate %sampler Binding 7
    OpDecorate %place_list ArrayStride 16
    OpDecorate %place_block Block
    OpMemberDecorate %place_block 0 Offset 0
  definitions: |
    %u32x2 = OpTypeVector %u32 2
    %u32x4 = OpTypeVector %u32 4
    %i32x2 = OpTypeVector %i32 2
    %i32x3 = OpTypeVector %i32 3
    %i32x4 = OpTypeVector %i32 4
    %f32x2 = OpTypeVector %f32 2
    %f32x3 = OpTypeVector %f32 3
    %f32x4 = OpTypeVector %f32 4
    %f0 = OpConstant %f32 0
    %image = OpTypeImage ${T} ${dim} 0 ${arrayed} 0 ${usage} ${declared}
    %ptr_image = OpTypePointer UniformConstant %image
    %data = OpVariable %ptr_image UniformConstant
    %sampler_type = OpTypeSampler
    %ptr_sampler = OpTypePointer UniformConstant %sampler_type
    %sampler = OpVariable %ptr_sampler UniformConstant
    %place_list = OpTypeRuntimeArray %${coordinate}x4
    %place_block = OpTypeStruct %place_list
    %ptr_places = OpTypePointer StorageBuffer %place_block
    %ptr_place = OpTypePointer StorageBuffer %${coordinate}x4
    %places = OpVariable %ptr_places StorageBuffer
    ${constants}
  body: |
    %place = OpAccessChain %ptr_place %places %u32_0 %global
    %at4 = OpLoad %${coordinate}x4 %place
    %at3 = OpVectorShuffle %${coordinate}x3 %at4 %at4 0 1 2
    %at2 = OpVectorShuffle %${coordinate}x2 %at4 %at4 0 1
    %at1 = OpCompositeExtract %${coordinate} %at4 0
    %picture = OpLoad %image %data
    ${code}
  sampled_type: "%sampled_type = OpTypeSampledImage %image"
  combine: |
    %filtering = OpLoad %sampler_type %sampler
    %sampled = OpSampledImage %sampled_type %picture %filtering
  report: |
    %red = OpCompositeExtract ${T} %texel 0
    %green = OpCompositeExtract ${T} %texel 1
    %blue = OpCompositeExtract ${T} %texel 2
    %alpha = OpCompositeExtract ${T} %texel 3
    OpStore %out0 %red
    OpStore %out1 %green
    OpStore %out2 %blue
    OpStore %out3 %alpha
  bind: {0: a, 1: b, 2: c, 3: dice, 4: out, 5: "${resource}", 6: places, 7: filtering}
  sampler: {}
buffers:
  places: {type: "vec4<${coordinate}>", count: "${count}", init: "${coordinates}"}
samplers:
  filtering: ${sampler}
