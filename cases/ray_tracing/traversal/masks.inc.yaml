description: A ray meets the nearest instance whose mask shares a bit with the low eight of its own.
let:
  rays: 16
  mask: n | 0xf00
  # One triangle across every column. Instance k lies at distance k + 1, and has bit k in its mask.
  wall: [[-50, -1, 1], [99, -1, 1], [0, 50, 1]]
  expected:
    t: find_lsb(i) + 1 if i else -1
    instance: find_lsb(i)
    primitive: 0 if i else -1
    asked: 0
scenes:
  world:
    - {triangles: "${wall}", opaque: true, mask: 0x1}
    - {triangles: "${wall}", opaque: true, mask: 0x2, translate: [0, 0, 1]}
    - {triangles: "${wall}", opaque: true, mask: 0x4, translate: [0, 0, 2]}
    - {triangles: "${wall}", opaque: true, mask: 0xf8, translate: [0, 0, 3]}
    - {triangles: "${wall}", opaque: true, mask: 0, translate: [0, 0, -0.5]}
