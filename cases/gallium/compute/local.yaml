description: >
  Invocations 32 apart shake hands through local memory, with no barrier between the steps. The upper one sets
  its word to 1, the lower one answers with 1, and the upper one ends with 2, which the lower one waits to see.
# Gallium's own test does this with plain loads and stores, which is a data race. This one uses atomics.
shaders:
  main:
    memory: {local: 256}
    tgsi: |
      COMP
      DCL SV[0], THREAD_ID[0]
      DCL SV[1], BLOCK_ID[0]
      DCL RES[0], BUFFER, RAW, WR
      DCL TEMP[0..3]
      IMM UINT32 { 0, 1, 2, 128 }
      IMM UINT32 { 256, 0, 0, 0 }
      #define mine TEMP[0]
      #define partners TEMP[1]
      #define state TEMP[2]
      #define scratch TEMP[3]
      #define ANNOUNCE(channel) MOV state.x, IMM[0].channel CAL :0
      #define AWAIT(channel) MOV state.x, IMM[0].channel CAL :4

      0: BGNSUB
      1:   ATOMXCHG scratch.x, RLOCAL, mine, state
      2:   MFENCE RLOCAL
      3: ENDSUB

      4: BGNSUB
      5:   BGNLOOP
      6:     ATOMOR scratch.x, RLOCAL, partners, IMM[0].xxxx
      7:     XOR scratch.x, scratch, state
      8:     IF scratch
      9:       CONT
      10:    ENDIF
      11:    RET
      12:  ENDLOOP
      13: ENDSUB

      14: BGNSUB
        SHL mine.x, SV[0], IMM[0].zzzz
        XOR partners.x, mine, IMM[0].wwww
        STORE RLOCAL.x, mine, IMM[0].xxxx
        BARRIER
        AND scratch.x, mine, IMM[0].wwww
        IF scratch
          AWAIT(xxxx)
          ANNOUNCE(yyyy)
          AWAIT(yyyy)
          ANNOUNCE(zzzz)
        ELSE
          AWAIT(yyyy)
          ANNOUNCE(yyyy)
          AWAIT(zzzz)
        ENDIF
        ATOMOR state.x, RLOCAL, mine, IMM[0].xxxx
        UMAD scratch.x, SV[1], IMM[1], mine
        STORE RES[0].x, scratch, state
      ENDSUB
buffers:
  states: {type: u32, count: 1024}
steps:
  - dispatch: {entry: 14, block: [64], groups: [16], bind: {'RES[0]': states}}
  - expect: {of: states, equals: 1 + i // 32 % 2}
