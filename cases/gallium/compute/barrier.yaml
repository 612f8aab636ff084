description: >
  In each of 32 rounds every invocation posts the round's number in local memory, and between two barriers
  checks that all 64 have. One that sees another number ends without writing its result.
shaders:
  main:
    memory: {local: 256}
    tgsi: |
      COMP
      DCL SV[0], THREAD_ID[0]
      DCL SV[1], BLOCK_ID[0]
      DCL RES[0], BUFFER, RAW, WR
      DCL TEMP[0..3], LOCAL
      IMM UINT32 { 4, 16, 256, 1 }
      IMM INT32 { -1, 31, 0, 0 }
      #define mine TEMP[0]
      #define round TEMP[1]
      #define byte TEMP[2]
      #define seen TEMP[3]
      BGNSUB
        UMUL mine.x, IMM[0], SV[0]
        MOV round.x, IMM[1]
        BGNLOOP
          ISGE seen.x, round, IMM[1].yyyy
          IF seen
            BRK
          ENDIF
          UADD round.x, round, IMM[0].wwww
          STORE RLOCAL.x, mine, round
          BARRIER
          MOV byte.x, IMM[0].zzzz
          BGNLOOP
            IF byte
              UADD byte.x, byte, -IMM[0].yyyy
            ELSE
              BRK
            ENDIF
            LOAD seen, RLOCAL, byte
            XOR seen, seen, round.xxxx
            OR seen.xy, seen, seen.zwzw
            OR seen.x, seen, seen.yyyy
            IF seen
              END
            ENDIF
          ENDLOOP
          BARRIER
        ENDLOOP
        LOAD seen.x, RLOCAL, mine
        UMAD mine.x, SV[1], IMM[0].zzzz, mine
        STORE RES[0].x, mine, seen
        RET
      ENDSUB
buffers:
  rounds: {type: u32, count: 1024}
steps:
  - dispatch: {block: [64], groups: [16], bind: {'RES[0]': rounds}}
  - expect: {of: rounds, equals: 31}
