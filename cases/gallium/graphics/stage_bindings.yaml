description: CONST[0] is one buffer in both stages. CONST[1] is another buffer in the fragment stage alone.
include: picture.inc.yaml
shaders:
  vertex:
    tgsi: |
      VERT
      DCL IN[0]
      DCL OUT[0], POSITION
      DCL OUT[1], GENERIC[0]
      DCL CONST[0][0]
      DCL CONST[1][0]
      MOV OUT[0], IN[0]
      MOV OUT[1].x, CONST[0][0].xxxx
      MOV OUT[1].y, CONST[1][0].xxxx
      END
  fragment:
    tgsi: |
      FRAG
      DCL IN[0], GENERIC[0], CONSTANT
      DCL OUT[0], COLOR
      DCL CONST[0][0]
      DCL CONST[1][0]
      MOV OUT[0].xy, IN[0]
      MOV OUT[0].z, CONST[0][0].xxxx
      MOV OUT[0].w, CONST[1][0].xxxx
      END
buffers:
  one: {type: f32, init: [1]}
  two: {type: f32, init: [2]}
  three: {type: f32, init: [3]}
steps:
  - draw:
      vertex: vertex
      fragment: fragment
      color: picture
      bind: {'CONST[0]': one, 'CONST[1]': two, 'fragment.CONST[1]': three}
  - expect: {of: picture, equals: "(1, 2, 1, 3)[c]"}
