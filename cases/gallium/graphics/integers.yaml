description: Integers keep their bits from an attribute, through a constant input, to an attachment.
shaders:
  vertex:
    tgsi: |
      VERT
      DCL IN[0..1]
      DCL OUT[0], POSITION
      DCL OUT[1], GENERIC[0]
      MOV OUT[0], IN[0]
      MOV OUT[1], IN[1]
      END
  fragment:
    tgsi: |
      FRAG
      DCL IN[0], GENERIC[0], CONSTANT
      DCL OUT[0], COLOR
      MOV OUT[0], IN[0]
      END
buffers:
  corners: {type: vec2, init: [[-1, -1], [-1, 3], [3, -1]]}
  # As floats, these would be a subnormal, two NaNs and a negative zero.
  words: {type: ivec4, init: [1, -1, 0x7f800001, -0x80000000]}
images:
  numbers: {format: R32G32B32A32_SINT, size: [2, 2]}
steps:
  - draw:
      vertex: vertex
      fragment: fragment
      color: numbers
      attributes: [corners, {buffer: words, per_instance: true}]
  - expect: {of: numbers, equals: "words[c]"}
