description: A one-channel texture, sampled at the centre of each texel, reads as (r, 0, 0, 1).
# Gallium's own test samples on the corners. There, a division that is slightly low picks the wrong texel.
shaders:
  main:
    tgsi: |
      COMP
      DCL SV[0], BLOCK_ID[0]
      DCL SV[1], GRID_SIZE[0]
      DCL SAMP[0]
      DCL SVIEW[0], 2D, FLOAT
      DCL RES[0], 2D, RAW, WR
      DCL TEMP[0..1], LOCAL
      IMM UINT32 { 4, 0, 0, 0 }
      IMM FLT32 { 0.5, 0.5, 0, 0 }
      BGNSUB
        U2F TEMP[0].xy, SV[0]
        ADD TEMP[0].xy, TEMP[0], IMM[1]
        U2F TEMP[0].zw, SV[1].xyxy
        DIV TEMP[0].xy, TEMP[0], TEMP[0].zwzw
        SHL TEMP[1].xy, SV[0], IMM[0]
        SAMPLE TEMP[0], TEMP[0], SVIEW[0], SAMP[0]
        STORE RES[0], TEMP[1], TEMP[0]
        RET
      ENDSUB
images:
  texture: {format: PIPE_FORMAT_R32_FLOAT, size: [128, 32], init: x * y}
  samples: {format: PIPE_FORMAT_R32G32B32A32_FLOAT, size: [128, 32]}
samplers:
  nearest: {filter: nearest, address: repeat}
steps:
  - dispatch: {block: [1], groups: [128, 32], bind: {'SVIEW[0]': texture, 'SAMP[0]': nearest, 'RES[0]': samples}}
  - expect: {of: samples, equals: "(x * y, 0, 0, 1)[c]"}
