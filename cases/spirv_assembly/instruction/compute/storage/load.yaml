description: 8- and 16-bit values are loaded and widened.
include: convert.inc.yaml
params:
  from: [storage, uniform, push]
  item: ${narrow_types}
  shape: ${widths}
exclude:
  - {from: [uniform, push], shape: [vec2, vec4]}
  - {item: [u8, u16], shape: [vec2, vec3]}
  - {item: [i8, i16], shape: [scalar, vec4]}
let:
  place: ${places[from]}
  source: ${narrow}
  result: ${wide}
  strides: {storage: "${narrow_stride}", uniform: 16, push: "${narrow_stride}"}
  source_stride: ${strides[from]}
  result_stride: ${wide_stride}
  integers: edge(${narrow}, i) if i < 16 else ${narrow}(random_bits(4))
  value_sets: {u32: "${integers}", i32: "${integers}", f32: "${normal_halves}"}
  values: ${value_sets[wide]}
  expected: data[i % len(data)]
