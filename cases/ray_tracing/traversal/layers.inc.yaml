description: Of 64 triangles across every column, in shuffled order, a ray meets the nearest that counts.
params:
  search:
    # `layer` is that of the hit: 0 to 63, at distance layer + 1.
    after_t_min: {t_min: n + 0.5, layer: i, found: "true"}
    before_t_max: {t_min: 20.5, t_max: n + 0.5 + 20, layer: 20, found: i > 0}
    accepted_only: {opaque: false, accept: primitive * 37 % 64 >= n, layer: i, found: "true"}
    none_accepted: {opaque: false, accept: "false", layer: 0, found: "false"}
let:
  rays: 64
  opaque: true
  expected:
    t: ${layer} + 1 if ${found} else -1
    instance: 0 if ${found} else -1
    # Triangle p is in layer 37 p mod 64, and 45 is the inverse of 37.
    primitive: ${layer} * 45 % 64 if ${found} else -1
    asked: 0 if ${opaque} else 1
scenes:
  world:
    - count: 64
      triangles: "i // 9 * 37 % 64 + 1 if i % 3 == 2 else (-50, -1, 0, 200, -1, 0, 0, 50, 0)[i % 9]"
      opaque: ${opaque}
