description: >
  The coordinate moves by two texels from one pixel to the next, so the implicit level of detail is 1. Levels
  0, 1 and 2 are red, green and blue.
include: picture.inc.yaml
params:
  op:
    tex: {code: "TEX OUT[0], TEMP[0], SAMP[0], 2D", expected: "(0, 1, 0, 0)"}
    txb: {code: "TXB OUT[0], TEMP[0], SAMP[0], 2D", expected: "(0, 0, 1, 0)"}
    txp: {code: "TXP OUT[0], TEMP[0], SAMP[0], 2D", expected: "(0, 1, 0, 0)"}
    tex_lz: {code: "TEX_LZ OUT[0], TEMP[0], SAMP[0], 2D", expected: "(1, 0, 0, 0)"}
    sample: {code: "SAMPLE OUT[0], TEMP[0], SVIEW[0], SAMP[0]", expected: "(0, 1, 0, 0)"}
    sample_b: {code: "SAMPLE_B OUT[0], TEMP[0], SVIEW[0], SAMP[0], -TEMP[0].wwww", expected: "(1, 0, 0, 0)"}
    # The levels are rounded, since Vulkan lets a driver approximate them.
    lodq: {code: "LODQ TEMP[0].xy, TEMP[0], SAMP[0], 2D ROUND OUT[0], TEMP[0].xyzz", expected: "(1, 1, 0, 0)"}
    lod: {code: "LOD TEMP[0], TEMP[0], SVIEW[0].zwxy, SAMP[0] ROUND OUT[0], TEMP[0]", expected: "(0, 0, 1, 1)"}
shaders:
  fragment:
    tgsi: |
      FRAG
      DCL SV[0], POSITION
      DCL OUT[0], COLOR
      DCL SAMP[0]
      DCL SVIEW[0], 2D, FLOAT
      DCL TEMP[0]
      IMM FLT32 {0.25, 0.25, 0, 1}
      MUL TEMP[0].xy, SV[0], IMM[0]
      MOV TEMP[0].zw, IMM[0]
      ${code}
      END
images:
  texture: {format: R8G8B8A8_UNORM, size: [8, 8], levels: 3}
samplers:
  nearest: {}
steps:
  - clear: {image: texture, level: 0, color: [1, 0, 0, 0]}
  - clear: {image: texture, level: 1, color: [0, 1, 0, 0]}
  - clear: {image: texture, level: 2, color: [0, 0, 1, 0]}
  - draw: {fragment: fragment, color: picture, bind: {'SVIEW[0]': texture, 'SAMP[0]': nearest}}
  - expect: {of: picture, equals: "${expected}[c]"}
