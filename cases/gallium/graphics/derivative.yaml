description: >
  Derivatives of 3x + 5y in red, and of xy in green, where x and y are the window position. Only a fine
  derivative of xy has one right value, since a coarse one may come from either row or column of the quad.
include: picture.inc.yaml
params:
  op:
    ddx: {opcode: DDX, slope: 3, of_product: y + 0.5, tolerance: 1}
    ddy: {opcode: DDY, slope: 5, of_product: x + 0.5, tolerance: 1}
    ddx_fine: {opcode: DDX_FINE, slope: 3, of_product: y + 0.5, tolerance: 0}
    ddy_fine: {opcode: DDY_FINE, slope: 5, of_product: x + 0.5, tolerance: 0}
shaders:
  fragment:
    tgsi: |
      FRAG
      DCL IN[0], POSITION, LINEAR
      DCL OUT[0], COLOR
      DCL TEMP[0]
      IMM FLT32 {3, 5, 0, 0}
      DP2 TEMP[0].x, IN[0], IMM[0]
      MUL TEMP[0].y, IN[0].xxxx, IN[0].yyyy
      ${opcode} OUT[0].xy, TEMP[0]
      END
steps:
  - draw: {fragment: fragment, color: picture}
  - expect: {of: picture, channels: r, equals: "${slope}"}
  - expect: {of: picture, channels: g, equals: "${of_product}", abs: "${tolerance}"}
