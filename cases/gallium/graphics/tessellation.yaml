description: >
  A patch of one vertex becomes a square that covers the picture. Each of four control invocations writes
  its number to its own vertex, and after a barrier the sum of all four to the patch. The fragments show the
  tessellation coordinate, that sum plus the number of vertices, and which face they belong to.
include: picture.inc.yaml
params:
  spacing: {fractional_odd: 0, fractional_even: 1, equal: 2}
  order:
    # As in GL, v points up in the domain. It points down in the picture, which turns the triangles over.
    counter_clockwise: {clockwise: 0, face: -1}
    clockwise: {clockwise: 1, face: 1}
shaders:
  vertex: {tgsi: "${pass_position}"}
  control:
    tgsi: |
      TESS_CTRL
      PROPERTY TCS_VERTICES_OUT 4
      DCL IN[][0], GENERIC[0]
      DCL SV[0], INVOCATIONID
      DCL OUT[][0], GENERIC[0]
      DCL OUT[1], TESSOUTER
      DCL OUT[2], TESSINNER
      DCL OUT[3], PATCH[0]
      DCL TEMP[0]
      DCL ADDR[0]
      UARL ADDR[0].x, SV[0].xxxx
      U2F OUT[ADDR[0].x][0].x, SV[0].xxxx
      BARRIER
      UIF SV[0].xxxx
        END
      ENDIF
      ADD TEMP[0].x, OUT[0][0], OUT[1][0]
      ADD TEMP[0].x, TEMP[0], OUT[2][0]
      ADD OUT[3].x, TEMP[0], OUT[3][0]
      MOV OUT[1], IN[0][0].xxxx
      MOV OUT[2], IN[0][0].xxxx
      END
  evaluation:
    tgsi: |
      TESS_EVAL
      PROPERTY TES_PRIM_MODE 7
      PROPERTY TES_SPACING ${spacing}
      PROPERTY TES_VERTEX_ORDER_CW ${clockwise}
      DCL IN[0], PATCH[0]
      DCL SV[0], TESSCOORD
      DCL SV[1], VERTICESIN
      DCL OUT[0], POSITION
      DCL OUT[1], GENERIC[0]
      DCL TEMP[0]
      IMM FLT32 {2, 2, 0, 0}
      IMM FLT32 {-1, -1, 0, 1}
      MAD OUT[0], SV[0].xyxx, IMM[0], IMM[1]
      MOV OUT[1].xy, SV[0]
      U2F TEMP[0].x, SV[1].xxxx
      ADD OUT[1].z, IN[0].xxxx, TEMP[0].xxxx
      END
  fragment:
    tgsi: |
      FRAG
      DCL IN[0], GENERIC[0], PERSPECTIVE
      DCL IN[1], FACE
      DCL OUT[0], COLOR
      MOV OUT[0].xyz, IN[0]
      MOV OUT[0].w, IN[1].xxxx
      END
buffers:
  level: {type: f32, init: [2]}
steps:
  - draw:
      vertex: vertex
      tessellation_control: control
      tessellation_evaluation: evaluation
      fragment: fragment
      color: picture
      attributes: level
      state: {patchControlPoints: 1}
  - expect: {of: picture, equals: "((x + 0.5) / 4, (y + 0.5) / 4, 6 + 4, ${face})[c]", abs: 0.02}
