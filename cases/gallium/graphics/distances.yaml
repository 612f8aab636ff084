description: >
  CLIPDIST holds the clip distances and then the cull distances. The first one clips the left half. The
  second is negative in the top half, which clips there as a clip distance and does nothing as a cull
  distance, since each triangle has a vertex below. The fragment program reads both.
include: picture.inc.yaml
params:
  second:
    clip: {clips: 2, culls: 0, drawn: x >= 2 and y >= 2}
    cull: {clips: 1, culls: 1, drawn: x >= 2}
shaders:
  vertex:
    tgsi: |
      VERT
      PROPERTY NUM_CLIPDIST_ENABLED ${clips}
      PROPERTY NUM_CULLDIST_ENABLED ${culls}
      DCL IN[0]
      DCL OUT[0], POSITION
      DCL OUT[1], CLIPDIST
      IMM FLT32 {-1, 0, 0, 0}
      MOV OUT[0], IN[0]
      MOV OUT[1].xy, IN[0]
      MOV OUT[1].zw, IMM[0].xxxx  // not enabled, so they clip nothing
      END
  fragment:
    tgsi: |
      FRAG
      DCL IN[0], CLIPDIST, PERSPECTIVE
      DCL OUT[0], COLOR
      MOV OUT[0], IN[0]
      END
steps:
  - draw: {vertex: vertex, fragment: fragment, color: picture}
  - expect: {of: picture, channels: rg, equals: "(${clip_x}, ${clip_y})[c] if ${drawn} else -9", abs: 0.001}
