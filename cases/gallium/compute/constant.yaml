description: A read-only resource is copied to a writable one, two words by each block.
shaders:
  main:
    tgsi: |
      COMP
      DCL SV[0], BLOCK_ID[0]
      DCL RES[0], BUFFER, RAW, WR
      DCL RES[1], BUFFER, RAW
      DCL TEMP[0], LOCAL
      IMM UINT32 { 3, 0, 0, 0 }
      BGNSUB
        SHL TEMP[0].w, SV[0].xxxx, IMM[0].xxxx
        LOAD TEMP[0].xy, RES[1], TEMP[0].wwww
        STORE RES[0].xy, TEMP[0].wwww, TEMP[0]
        RET
      ENDSUB
buffers:
  constants: {type: f32, count: 64, init: 8 - i}
  copy: {type: f32, count: 64}
steps:
  - dispatch: {block: [1], groups: [32], bind: {'RES[0]': copy, 'RES[1]': constants}}
  - expect: {of: copy, equals: 8 - i}
