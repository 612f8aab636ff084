description: A point whose PSIZE is 4 covers the picture, and PCOORD runs from 0 to 1 across it.
include: picture.inc.yaml
requires: [largePoints]
shaders:
  vertex:
    tgsi: |
      VERT
      DCL OUT[0], POSITION
      DCL OUT[1], PSIZE
      IMM FLT32 {4, 0, 0, 1}
      MOV OUT[0], IMM[0].yyzw
      MOV OUT[1], IMM[0]
      END
  fragment:
    tgsi: |
      FRAG
      DCL IN[0], PCOORD, LINEAR
      DCL OUT[0], COLOR
      MOV OUT[0], IN[0]
      END
steps:
  - draw: {vertex: vertex, fragment: fragment, color: picture, count: 1, state: {topology: point_list}}
  - expect: {of: picture, equals: "((x + 0.5) / 4, (y + 0.5) / 4, 0, 1)[c]", abs: 0.01}
