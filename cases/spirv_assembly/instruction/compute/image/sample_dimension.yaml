description: Sampling picks the right texel, layer and face. Layers round to the nearest, and are clamped.
include: image.inc.yaml
params:
  kind:
    1d_array:
      {dim: 1D, arrayed: 1, rank: 2, shape: [8], layers: 6, needs: OpCapability Sampled1D,
       place: "${u}, ${layer}, 0, 0", texel: "${clamped} * 8 + dice % 8"}
    2d_array: {arrayed: 1, rank: 3, layers: 6, place: "${u}, ${v}, ${layer}, 0", texel: "${clamped} * 64 + dice % 64"}
    3d:
      {dim: 3D, rank: 3, shape: [8, 8, 4], image: "${unlayered}",
       place: "${u}, ${v}, ((${own_dice} >> 6) % 4 + 0.5) / 4, 0", texel: dice % 256}
    unnormalized:
      {rank: 2, sampler: {normalized: false, address: clamp_to_edge, max_lod: 0},
       place: "${u} * 8, ${v} * 8, 0, 0", texel: dice % 64}
    cube: {dim: Cube, rank: 3, layers: 6, place: "${direction}, 0", texel: "(dice >> 6) % 6 * 64 + dice % 64"}
    cube_array:
      {dim: Cube, arrayed: 1, rank: 4, layers: 36, needs: OpCapability SampledCubeArray,
       place: "${direction}, ${layer}", texel: "(${clamped} * 6 + (dice >> 6) % 6) * 64 + dice % 64"}
let:
  coordinate: f32
  shape: [8, 8]
  layers: 1
  unlayered: &unlayered {format: R16G16B16A16_UINT, size: "${shape}", init: u16(random_bits(4))}
  image: {<<: *unlayered, layers: "${layers}"}
  constants: ${sampled_type}
  code: |
    ${combine}
    %texel = OpImageSampleExplicitLod %u32x4 %sampled %at${rank} Lod %f0 ; under test
    ${report}
  u: ((${own_dice} % 8 + 0.5) / 8)
  v: (((${own_dice} >> 3) % 8 + 0.5) / 8)
  layer: (${own_dice} >> 16) % 10 - 2 + (0.375, -0.375)[${own_dice} >> 31]
  clamped: clamp((dice >> 16) % 10 - 2, 0, 5)
  sc: (2 * ${u} - 1)
  tc: (2 * ${v} - 1)
  face: (${own_dice} >> 6) % 6
  direction: >-
    3 * (1, -1, ${sc}, ${sc}, ${sc}, -${sc})[${face}], 3 * (-${tc}, -${tc}, 1, -1, -${tc}, -${tc})[${face}],
    3 * (-${sc}, ${sc}, ${tc}, -${tc}, 1, -1)[${face}]
  coordinates: (${place})[i % 4]
  check: {of: out, equals: "picture[(${texel}) * 4 + ${channel}]"}
images:
  picture: ${image}
