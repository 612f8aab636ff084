description: Every kind of image is read, written, updated and measured. Each invocation has a texel of its own.
include: image.inc.yaml
params:
  op:
    read: {usage: 2, code: "%texel = OpImageRead %u32x4 %picture %at${rank} ; under test\n${report}"}
    fetch: {code: "%texel = OpImageFetch %u32x4 %picture %at${rank} ; under test\n${report}"}
    write:
      usage: 2
      code: |
        %texel = OpCompositeConstruct %u32x4 %dice %a %a %a
        OpImageWrite %picture %at${rank} %texel ; under test
      check: {of: "${resource}", equals: "dice[i * 77 % 384]"}
    atomic:
      usage: 2
      constants: "%ptr_texel = OpTypePointer Image %u32"
      code: |
        %cell = OpImageTexelPointer %ptr_texel %data %at${rank} %u32_0
        %old = OpAtomicIAdd %u32 %cell %device %relaxed %dice ; under test
      check: {of: "${resource}", equals: "u32(${resource}[i] + dice[i * 77 % 384])"}
    size:
      usage: 2
      results: 1
      code: "%extent = OpImageQuerySize %${size_type} %picture ; under test\n${report_extent}"
      check: {of: out, equals: "${extent}"}
  kind:
    1d: {dim: 1D, rank: 1, w: 384, h: 1, shape: [384], needs_dim: "${one_d}", size_type: u32, extent: 384}
    1d_array:
      {dim: 1D, arrayed: 1, rank: 2, w: 48, h: 8, shape: [48], layers: 8, needs_dim: "${one_d}", size_type: u32x2,
       extent: "(48, 8)[i % 2]"}
    2d: {rank: 2, w: 24, h: 16, shape: [24, 16], size_type: u32x2, extent: "(24, 16)[i % 2]"}
    2d_array: {arrayed: 1, rank: 3, w: 12, h: 8, shape: [12, 8], layers: 4, size_type: u32x3, extent: "(12, 8, 4)[i % 3]"}
    3d: {dim: 3D, image: "${unlayered}", rank: 3, w: 4, h: 6, shape: [4, 6, 16], size_type: u32x3, extent: "(4, 6, 16)[i % 3]"}
    cube: {dim: Cube, rank: 3, w: 8, h: 8, shape: [8, 8], layers: 6, size_type: u32x2, extent: 8}
    cube_array:
      {dim: Cube, arrayed: 1, rank: 3, w: 2, h: 2, shape: [2, 2], layers: 96, size_type: u32x3,
       needs_dim: OpCapability ImageCubeArray, extent: "(2, 2, 16)[i % 3]"}
    buffer:
      {dim: Buffer, rank: 1, w: 384, h: 1, shape: [1], resource: texels, size_type: u32, extent: 384,
       needs_dim: "OpCapability SampledBuffer\nOpCapability ImageBuffer"}
exclude:
  - {op: fetch, kind: [cube, cube_array]}
let:
  declared: R32ui
  layers: 1
  unlayered: &unlayered {format: R32_UINT, size: "${shape}", init: u32(random_bits(4))}
  image: {<<: *unlayered, layers: "${layers}"}
  one_d: "OpCapability Sampled1D\nOpCapability Image1D"
  needs_dim: ""
  needs: "OpCapability ImageQuery\n${needs_dim}"
  # 5 * 77 is 1 modulo 384, so invocation 77 * k has texel k.
  texel: (i // 4 * 5 % 384)
  coordinates: (${texel} % ${w}, ${texel} // ${w} % ${h}, ${texel} // ${w * h}, 0)[i % 4]
  extents:
    u32: OpStore %out0 %extent
    u32x2: "%axis = OpUMod %u32 %global %u32_2\n${report_side}"
    u32x3: "%axis = OpUMod %u32 %global %u32_3\n${report_side}"
  report_extent: ${extents[size_type]}
  report_side: "%side = OpVectorExtractDynamic %u32 %extent %axis\nOpStore %out0 %side"
  expected: ${resource}[${global} * 5 % 384], 0, 0, 1
buffers:
  texels: {format: R32_UINT, count: 384, init: u32(random_bits(4))}
images:
  picture: ${image}
