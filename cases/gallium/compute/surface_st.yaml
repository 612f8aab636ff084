description: >
  A formatted store clamps, converts and zeroes padding. Neighbours in a row come from different blocks,
  even where they share a word, and the last column must keep its ones.
include: formats.inc.yaml
shaders:
  main:
    tgsi: |
      COMP
      DCL SV[0], THREAD_ID[0]
      DCL SV[1], BLOCK_ID[0]
      DCL RES[0], 2D, WR
      DCL TEMP[0..1], LOCAL
      IMM UINT32 { 0, 0, 0, 0 }
      BGNSUB
        LOAD TEMP[0], RINPUT, IMM[0]
        UADD TEMP[1].xy, SV[0], SV[1]
        STORE RES[0], TEMP[1], TEMP[0]
        RET
      ENDSUB
buffers:
  channels: {type: "${seen}", count: 4, init: "${given[seen]}[i]"}
images:
  surface: {format: "PIPE_FORMAT_${format}", size: [128, 32], type: "${word}", init: 1}
steps:
  - dispatch: {block: [1, 32], groups: [127], bind: {'RES[0]': surface, INPUT: channels}}
  - expect:
      of: surface
      equals: (${stored},)[i % ${width}] if i // ${width} % 128 < 127 else 1
