description: Four words at a time go from a raw buffer to a raw 2D resource, whose x counts bytes.
shaders:
  main:
    tgsi: |
      COMP
      DCL SV[0], BLOCK_ID[0]
      DCL RES[0], BUFFER, RAW
      DCL RES[1], 2D, RAW, WR
      DCL TEMP[0..1], LOCAL
      IMM UINT32 { 4, 0, 4, 256 }
      BGNSUB
        SHL TEMP[0].xyz, SV[0].xyyy, IMM[0]   // byte and row of the target, and the row as bytes
        UADD TEMP[0].z, TEMP[0], TEMP[0].xxxx
        UMOD TEMP[0].z, TEMP[0], IMM[0].wwww
        LOAD TEMP[1], RES[0], TEMP[0].zzzz
        STORE RES[1], TEMP[0], TEMP[1]
        RET
      ENDSUB
buffers:
  source: {type: f32, count: 64, init: 8 - i}
images:
  target: {format: PIPE_FORMAT_R32_FLOAT, size: [60, 12]}
steps:
  - dispatch: {block: [1, 1, 1], groups: [15, 12, 1], bind: {'RES[0]': source, 'RES[1]': target}}
  - expect: {of: target, equals: 8 - (x + 4 * y) % 64}
