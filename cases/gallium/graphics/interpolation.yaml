description: >
  A value rises from 1 at the left edge to 3 at the right edge, where w is 2 instead of 1. A constant input
  takes it from the first vertex of each triangle, which is on the left.
include: picture.inc.yaml
let:
  t: ((x + 0.5) / 4)
params:
  mode:
    linear: {word: LINEAR, value: "1 + 2 * ${t}"}
    perspective: {word: PERSPECTIVE, value: "1 + 2 * ${t} / (2 - ${t})"}
    color: {word: COLOR, value: "1 + 2 * ${t} / (2 - ${t})"}
    constant: {word: CONSTANT, value: 1}
shaders:
  vertex:
    tgsi: |
      VERT
      DCL IN[0..1]
      DCL OUT[0], POSITION
      DCL OUT[1], COLOR
      MOV OUT[0], IN[0]
      MOV OUT[1], IN[1].xxxx
      END
  fragment:
    tgsi: |
      FRAG
      DCL IN[0], COLOR, ${word}
      DCL OUT[0], COLOR
      MOV OUT[0], IN[0]
      END
buffers:
  corners: {type: vec4, init: [[-1, -1, 0, 1], [-1, 1, 0, 1], [2, -2, 0, 2], [2, 2, 0, 2]]}
  values: {type: f32, init: [1, 1, 3, 3]}
steps:
  - draw:
      vertex: vertex
      fragment: fragment
      color: picture
      attributes: [corners, values]
      state: {topology: triangle_strip}
  - expect: {of: picture, equals: "${value}", abs: 0.001}
