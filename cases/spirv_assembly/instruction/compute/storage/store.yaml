description: Values are narrowed to 8 or 16 bits and stored next to those of other invocations.
include: convert.inc.yaml
params:
  item: ${narrow_types}
  shape: ${widths}
exclude:
  - {item: [u8, u16], shape: [vec2, vec3]}
  - {item: [i8, i16], shape: [scalar, vec4]}
let:
  place: ${places.storage}
  source: ${wide}
  result: ${narrow}
  source_stride: ${wide_stride}
  result_stride: ${narrow_stride}
  value_sets: {u32: "operand(u32, 2)", i32: "operand(i32, 2)", f32: "f16(${normal_halves})"}
  values: ${value_sets[wide]}
  expected: ${narrow}(data)
