description: An instance's transform moves its triangles, and distances stay those of the world.
let:
  rays: 5
  triangle: [[0, 0, 1], [1, 0, 1], [0, 1, 1]]
  expected:
    t: [3, 4, 1.25, 2, 6]
    instance: i
    primitive: 0
    asked: 0
scenes:
  world:
    - {triangles: "${triangle}", opaque: true, translate: [0, 0, 2]}
    # stretched along z
    - {triangles: "${triangle}", opaque: true, transform: [[1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 4, 0]]}
    # sheared, so that z grows with x
    - {triangles: "${triangle}", opaque: true, transform: [[1, 0, 0, 2], [0, 1, 0, 0], [1, 0, 1, 0]]}
    # with x and y exchanged
    - {triangles: "${triangle}", opaque: true, transform: [[0, 1, 0, 3], [1, 0, 0, 0], [0, 0, 1, 1]]}
    # mirrored in z
    - {triangles: "${triangle}", opaque: true, transform: [[1, 0, 0, 4], [0, 1, 0, 0], [0, 0, -1, 7]]}
