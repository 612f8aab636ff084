# A picture of 4 by 4 pixels, and the two stages that most cases have no interest in.
let:
  pass_position: |
    VERT
    DCL IN[0]
    DCL OUT[0], POSITION
    DCL OUT[1], GENERIC[0]
    MOV OUT[0], IN[0]
    MOV OUT[1], IN[0]
    END
  show_input: |
    FRAG
    DCL IN[0], GENERIC[0], PERSPECTIVE
    DCL OUT[0], COLOR
    MOV OUT[0], IN[0]
    END
  # The centre of a pixel in clip space.
  clip_x: ((x + 0.5) / 2 - 1)
  clip_y: ((y + 0.5) / 2 - 1)
images:
  picture: {format: R32G32B32A32_SFLOAT, size: [4, 4], init: -9}
