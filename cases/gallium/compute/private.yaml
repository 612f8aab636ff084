description: Each invocation fills its 32 words of private memory from the end, then copies them out in fours.
shaders:
  main:
    memory: {private: 128}
    tgsi: |
      COMP
      DCL SV[0], THREAD_ID[0]
      DCL SV[1], BLOCK_ID[0]
      DCL SV[2], BLOCK_SIZE[0]
      DCL RES[0], BUFFER, RAW, WR
      DCL TEMP[0..3], LOCAL
      IMM UINT32 { 128, 4, 16, 2 }
      #define id TEMP[0]
      #define byte TEMP[1]
      #define data TEMP[2]
      #define scratch TEMP[3]
      BGNSUB
        UMAD id.x, SV[1], SV[2], SV[0]
        MOV byte.x, IMM[0]
        BGNLOOP
          UADD byte.x, byte, -IMM[0].yyyy
          USHR data.x, byte, IMM[0].wwww
          UADD data.x, id, data
          STORE RPRIVATE.x, byte, data
          IF byte
            CONT
          ENDIF
          BRK
        ENDLOOP
        BGNLOOP
          LOAD data, RPRIVATE, byte
          UMAD scratch.x, id, IMM[0], byte
          STORE RES[0], scratch, data
          UADD byte.x, byte, IMM[0].zzzz
          USGE scratch.x, byte, IMM[0]
          IF scratch
            RET
          ENDIF
        ENDLOOP
      ENDSUB
buffers:
  copies: {type: u32, count: 8192}
steps:
  - dispatch: {block: [16], groups: [16], bind: {'RES[0]': copies}}
  - expect: {of: copies, equals: i // 32 + i % 32}
