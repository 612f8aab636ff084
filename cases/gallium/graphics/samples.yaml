description: >
  A pixel has four samples, which a compute program reads back. SAMPLEID numbers them, SAMPLEPOS is the
  fraction of the window position, and SAMPLEMASK has the bits of the covered samples or of those to write.
params:
  value:
    id:
      code: DCL SV[0], SAMPLEID U2F OUT[0], SV[0].xxxx
      expected: i
    position:
      code: DCL SV[0], SAMPLEPOS DCL SV[1], POSITION ADD TEMP[0], SV[1], -SV[0] DP2 OUT[0], TEMP[0], TEMP[0]
      expected: 0
    mask_in:
      code: DCL SV[0], SAMPLEMASK DCL SV[1], SAMPLEID USHR TEMP[0], SV[0].xxxx, SV[1].xxxx U2F OUT[0], TEMP[0]
      expected: 1
    mask_out:
      code: DCL OUT[1], SAMPLEMASK MOV OUT[1].x, IMM[0] U2F OUT[0], IMM[0].xxxx
      expected: 4 if i == 2 else 0
shaders:
  fragment:
    tgsi: |
      FRAG
      DCL OUT[0], COLOR
      DCL TEMP[0]
      IMM UINT32 {4, 0, 0, 0}
      ${code}
      END
  read_back:
    tgsi: |
      COMP
      DCL SV[0], THREAD_ID
      DCL SVIEW[0], 2D_MSAA, FLOAT
      DCL SAMP[0]
      DCL BUFFER[0]
      DCL TEMP[0..1]
      IMM UINT32 {4, 0, 0, 0}
      TXF TEMP[0].x, SV[0].yyyx, SAMP[0], 2D_MSAA
      UMUL TEMP[1].x, SV[0], IMM[0]
      STORE BUFFER[0].x, TEMP[1], TEMP[0]
      END
images:
  pixel: {format: R16G16B16A16_SFLOAT, size: [1, 1], samples: 4}
buffers:
  samples: {type: f32, count: 4}
steps:
  - clear: pixel
  - draw: {fragment: fragment, color: pixel}
  - dispatch: {shader: read_back, groups: 1, block: 4, bind: {'SVIEW[0]': pixel, 'BUFFER[0]': samples}}
  - expect: {of: samples, equals: "${expected}", abs: 0.01}
