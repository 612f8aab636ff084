description: POSITION in a fragment program, for each origin and each convention for a pixel's centre.
include: picture.inc.yaml
params:
  origin:
    upper_left: {corner: UPPER_LEFT, row: y}
    lower_left: {corner: LOWER_LEFT, row: 3 - y}
  centre:
    half_integer: {convention: HALF_INTEGER, fraction: 0.5}
    integer: {convention: INTEGER, fraction: 0}
shaders:
  fragment:
    tgsi: |
      FRAG
      PROPERTY FS_COORD_ORIGIN ${corner}
      PROPERTY FS_COORD_PIXEL_CENTER ${convention}
      DCL IN[0], POSITION, LINEAR
      DCL OUT[0], COLOR
      MOV OUT[0], IN[0]
      END
steps:
  - draw: {fragment: fragment, color: picture, rectangle: [0, 0, 4, 4, 0.25]}
  - expect: {of: picture, equals: "(x + ${fraction}, ${row} + ${fraction}, 0.25, 1)[c]", abs: 0.001}
