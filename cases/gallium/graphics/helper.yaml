description: >
  The even columns demote themselves, and go on running. The odd columns see by a derivative that READ_HELPER
  has become true in their neighbour (red), while HELPER_INVOCATION has kept its value (green).
include: picture.inc.yaml
shaders:
  vertex: {tgsi: "${pass_position}"}
  fragment:
    tgsi: |
      FRAG
      DCL SV[0], POSITION
      DCL SV[1], HELPER_INVOCATION
      DCL OUT[0], COLOR
      DCL TEMP[0]
      IMM UINT32 {1, 0, 0, 0}
      F2U TEMP[0].x, SV[0]
      AND TEMP[0].x, TEMP[0], IMM[0]
      UIF TEMP[0].xxxx
      ELSE
        DEMOTE
      ENDIF
      READ_HELPER TEMP[0].x
      MOV TEMP[0].y, SV[1].xxxx
      I2F TEMP[0].xy, TEMP[0]
      DDX_FINE OUT[0].xy, TEMP[0]
      END
buffers:
  # This triangle covers the whole top left quad, so no invocation there starts as a helper.
  corners: {type: vec4, init: [[-1, -1, 0, 1], [-1, 1, 0, 1], [1, -1, 0, 1]]}
steps:
  - draw: {vertex: vertex, fragment: fragment, color: picture, attributes: corners}
  - expect: {of: picture, size: [2, 2], channels: rg, equals: "(1, 0)[c] if x % 2 else -9"}
