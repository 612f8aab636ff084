description: >
  The INTERP opcodes take an input at another place in the pixel, with the swizzle and modifiers of their
  source. With one sample, that sample and the centroid are at the centre. A pixel is 0.5 wide in clip space.
include: picture.inc.yaml
params:
  place:
    centroid: {code: "INTERP_CENTROID OUT[0], -IN[0].yxyx", right: 0, down: 0}
    sample: {code: "INTERP_SAMPLE OUT[0], -IN[0].yxyx, IMM[0].zzzz", right: 0, down: 0}
    offset: {code: "INTERP_OFFSET OUT[0], -IN[0].yxyx, IMM[0]", right: 0.25, down: -0.375}
shaders:
  vertex: {tgsi: "${pass_position}"}
  fragment:
    tgsi: |
      FRAG
      DCL IN[0], GENERIC[0], PERSPECTIVE
      DCL OUT[0], COLOR
      IMM FLT32 {0.25, -0.375, 0, 0}
      ${code}
      END
steps:
  - draw: {vertex: vertex, fragment: fragment, color: picture}
  - expect: {of: picture, equals: "-(${clip_y} + ${down} / 2, ${clip_x} + ${right} / 2)[c % 2]", abs: 0.001}
