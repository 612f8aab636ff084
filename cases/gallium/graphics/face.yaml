description: FACE is 1.0 or -1.0 as an input (red), and all ones or zero as a system value (green).
include: picture.inc.yaml
params:
  side:
    front: {winding: counter_clockwise, values: "(1, -1)"}
    back: {winding: clockwise, values: "(-1, 0)"}
shaders:
  fragment:
    tgsi: |
      FRAG
      DCL IN[0], FACE, CONSTANT
      DCL SV[0], FACE
      DCL OUT[0], COLOR
      MOV OUT[0].xzw, IN[0]
      I2F OUT[0].y, SV[0].xxxx
      END
steps:
  - draw: {fragment: fragment, color: picture, state: {frontFace: "${winding}"}}
  - expect: {of: picture, channels: rg, equals: "${values}[c]"}
  - expect: {of: picture, channels: ba, equals: c == 3}
