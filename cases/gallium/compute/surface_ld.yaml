description: A formatted load converts a texel and fills in missing channels. Every seventh texel is zeros.
include: formats.inc.yaml
shaders:
  main:
    tgsi: |
      COMP
      DCL SV[0], THREAD_ID[0]
      DCL SV[1], BLOCK_ID[0]
      DCL RES[0], 2D
      DCL RES[1], BUFFER, RAW, WR
      DCL TEMP[0..1], LOCAL
      IMM UINT32 { 128, 4, 0, 0 }
      BGNSUB
        UADD TEMP[0].xy, SV[0], SV[1]
        LOAD TEMP[1], RES[0], TEMP[0]
        UMAD TEMP[0].x, TEMP[0].yyyy, IMM[0], TEMP[0]
        SHL TEMP[0].x, TEMP[0], IMM[0].yyyy
        STORE RES[1], TEMP[0], TEMP[1]
        RET
      ENDSUB
images:
  surface:
    format: PIPE_FORMAT_${format}
    size: [128, 32]
    type: ${word}
    init: (${stored},)[i % ${width}] if i // ${width} % 7 else 0
buffers:
  channels: {type: "${seen}", count: 128 * 32 * 4}
steps:
  - dispatch: {block: [1, 32], groups: [128], bind: {'RES[0]': surface, 'RES[1]': channels}}
  - expect:
      of: channels
      equals: (${loaded})[i % 4] if i // 4 % 7 else (0, 0, 0, ${alpha})[i % 4]
