description: FPRoundingMode on a conversion to 16 bits. Every third value lies halfway between two results.
include: convert.inc.yaml
params:
  mode:
    rte: {name: RTE, expected: f16(data)}
    rtz: {name: RTZ, expected: "trunc(data / ${gap}) * ${gap}"}
  shape: ${widths}
exclude:
  - {shape: [vec2, vec3]}
let:
  place: ${places.storage}
  narrow: f16
  wide: f32
  bits: 16
  declared: OpTypeFloat 16
  convert: OpFConvert
  source: f32
  result: f16
  source_stride: ${wide_stride}
  result_stride: ${narrow_stride}
  rounding: OpDecorate %converted FPRoundingMode ${name}
  gap: 2.0 ** (exponent(data) - 11)
  values: ${normal_halves} if i % 3 else f32_from_bits(f32_bits(${normal_halves}) >> 13 << 13 | 0x1000)
