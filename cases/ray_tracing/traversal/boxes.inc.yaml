description: Of the hits that a shader finds in nested boxes, the nearest within the ray's range is kept.
let:
  rays: 16
  t_min: n + 0.25
  box_distance: primitive + 0.5
  expected:
    t: i + 0.5 if i < 12 else -1
    instance: 0 if i < 12 else -1
    primitive: i if i < 12 else -1
    asked: 0
scenes:
  world:
    - {count: 12, boxes: "(0, 0, 0, 16, 1, i // 6 + 1)[i % 6]", offset: 1}
