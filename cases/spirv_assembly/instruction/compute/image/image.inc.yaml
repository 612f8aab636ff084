# `code` has %picture, an image of the type that `dim`, `arrayed`, `usage` and `declared` describe, and its
# four `coordinates` as %at4, with the first one, two or three of them as %at1, %at2 and %at3. It may leave
# %texel, which `report` stores; there, `${channel}` is the component that is being checked.
include: ../kernel.inc.yaml
let:
  results: 4
  channel: (i // ${count})
  dim: 2D
  arrayed: 0
  usage: 1
  declared: Unknown
  coordinate: i32
  constants: ""
  resource: picture
  # In `coordinates`: the invocation's %s.
  bits: s[i // 4]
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
    %image = OpTypeImage %${t} ${dim} 0 ${arrayed} 0 ${usage} ${declared}
    %to_image = OpTypePointer UniformConstant %image
    %data = OpVariable %to_image UniformConstant
    %sampler_type = OpTypeSampler
    %to_sampler = OpTypePointer UniformConstant %sampler_type
    %sampler = OpVariable %to_sampler UniformConstant
    %place_list = OpTypeRuntimeArray %${coordinate}x4
    %place_block = OpTypeStruct %place_list
    %to_places = OpTypePointer StorageBuffer %place_block
    %to_place = OpTypePointer StorageBuffer %${coordinate}x4
    %places = OpVariable %to_places StorageBuffer
    ${constants}
  body: |
    %place = OpAccessChain %to_place %places %k0 %n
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
    %red = OpCompositeExtract %${t} %texel 0
    %green = OpCompositeExtract %${t} %texel 1
    %blue = OpCompositeExtract %${t} %texel 2
    %alpha = OpCompositeExtract %${t} %texel 3
    OpStore %out0 %red
    OpStore %out1 %green
    OpStore %out2 %blue
    OpStore %out3 %alpha
  bind: {0: a, 1: b, 2: c, 3: s, 4: out, 5: "${resource}", 6: places, 7: filtering}
  sampler: {}
buffers:
  places: {type: "vec4<${coordinate}>", count: "${count}", init: "${coordinates}"}
samplers:
  filtering: ${sampler}
