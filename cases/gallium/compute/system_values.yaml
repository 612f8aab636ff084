description: Every invocation of a 4x3x5 block in a 5x4x1 grid records all four channels of the system values.
shaders:
  main:
    tgsi: |
      COMP
      DCL SV[0], THREAD_ID[0]
      DCL SV[1], BLOCK_ID[0]
      DCL SV[2], BLOCK_SIZE[0]
      DCL SV[3], GRID_SIZE[0]
      DCL RES[0], BUFFER, RAW, WR
      DCL TEMP[0..2], LOCAL
      IMM UINT32 { 0, 16, 32, 48 }
      IMM UINT32 { 6, 0, 0, 0 }
      #define position TEMP[0]
      #define extent TEMP[1]
      #define record TEMP[2]
      BGNSUB
        UMAD position.xyz, SV[1], SV[2], SV[0]
        UMUL extent.xy, SV[3], SV[2]
        UMAD record.x, position.zzzz, extent.yyyy, position.yyyy
        UMAD record.x, record, extent, position
        SHL record.x, record, IMM[1]
        UADD record, record.xxxx, IMM[0]
        STORE RES[0], record.wwww, SV[0]
        STORE RES[0], record.zzzz, SV[3]
        STORE RES[0], record.yyyy, SV[2]
        STORE RES[0], record.xxxx, SV[1]
        RET
      ENDSUB
let:
  position: (i // 16 % 20, i // 320 % 12, i // 3840, 0)[i % 4]
  block: (4, 3, 5, 1)[i % 4]
buffers:
  records: {type: u32, count: 19200}
steps:
  - dispatch: {block: [4, 3, 5], groups: [5, 4, 1], bind: {'RES[0]': records}}
  - expect:
      of: records
      equals: (${position} // ${block}, ${block}, (5, 4, 1, 1)[i % 4], ${position} % ${block})[i // 4 % 4]
