lenient: true  # it has no shader
structs:
  S: {n: u8, v: vec2, m: {type: mat2, row_major: true}}
buffers:
  a: {type: f32, count: 4, init: "operand(f16, 2) if i else random(1) * ulp(f32, 1)"}
  b: {type: u64, init: [0, 1, 2, 2**64 - 1]}
  s: {type: S, count: 2, init: {n: "bit_count(b) + u8(-b) // 2", v: {cycle: [1, 2]}, m: "sum(k * i for k in range(3))"}}
images:
  p: {format: B8G8R8A8_UNORM, size: [4, 4], init: 0}
  q: {format: B8G8R8A8_UNORM, size: [4, 4], init: "(x / 5, y / 5, 0, 1)[c]"}
steps:
  - write: {to: p, values: q}
  - write: {to: s.v, at: 3, values: [50]}
  - expect: {of: a, equals: a, ulp: i, rel: 0.1, where: not isnan(a)}
  - expect: {of: b, any_of: ["max(b, 1) >> 1", b], abs: 1}
  - expect: {of: b, type: u16, offset: 8, at: 0, count: 2, at_least: [1, 0], less_than: 2}
  - expect: {of: s, at: 7, equals: [128, 1, 50]}
  - expect: {of: p, same_as: q, rmse: 0, histogram_emd: 0}
  - expect: {of: p, same_as: q}
  - expect: {of: p, at: [1, 2], equals: [0.2, 0.4, 0, 1], ulp: 1}
  - expect: {of: p, at: [2, 1], size: [2, 3], channels: gr, equals: "(x, y)[c] / 5", abs: 0.01}
  - expect: {of: p, at: 3, equals: [1, 0.2]}
