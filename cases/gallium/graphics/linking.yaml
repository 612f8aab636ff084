description: Inputs find their outputs by semantic name and index, whatever the registers and their order.
include: picture.inc.yaml
shaders:
  vertex:
    tgsi: |
      VERT
      DCL IN[0]
      DCL OUT[0], GENERIC[40]
      DCL OUT[1], COLOR[1]
      DCL OUT[2], POSITION
      DCL OUT[3], TEXCOORD[1]
      DCL OUT[4], GENERIC[1]
      DCL OUT[5], FOG
      IMM FLT32 {1, 2, 3, 4}
      MOV OUT[0], IMM[0].xxxx
      MOV OUT[1], IMM[0].yyyy
      MOV OUT[2], IN[0]
      MOV OUT[3], IMM[0].zzzz
      MOV OUT[4], -IMM[0]
      MOV OUT[5], IMM[0].wwww
      END
  fragment:
    tgsi: |
      FRAG
      DCL IN[0], FOG, PERSPECTIVE
      DCL IN[1], TEXCOORD[1], LINEAR
      DCL IN[2], GENERIC[40], CONSTANT
      DCL IN[3], COLOR[1], COLOR
      DCL OUT[0], COLOR
      MOV OUT[0].x, IN[2]
      MOV OUT[0].y, IN[3]
      MOV OUT[0].z, IN[1]
      MOV OUT[0].w, IN[0]
      END
steps:
  - draw: {vertex: vertex, fragment: fragment, color: picture}
  - expect: {of: picture, equals: c + 1, abs: 0.001}
