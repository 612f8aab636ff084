description: >
  Each of invocations 0 to 31 flips a word between 0 and a pattern with atomic additions. Its partner, 32
  higher, watches for 128 flips, giving up if it ever sees a torn value, and then exchanges a mark into the
  word. The flipper must get the mark back from its next addition, and find the sum of the two in memory.
# Gallium's own test watches with a plain load, which is a data race. This one reads with an atomic.
params:
  memory:
    global: {words: "RES[0]", base: 256}
    local: {words: RLOCAL, base: 0}
shaders:
  main:
    defines: {WORDS: "${words}", BYTES_PER_BLOCK: "${base}"}
    memory: {local: 256}
    tgsi: |
      COMP
      DCL SV[0], THREAD_ID[0]
      DCL SV[1], BLOCK_ID[0]
      DCL RES[0], BUFFER, RAW, WR
      DCL TEMP[0..4], LOCAL
      IMM UINT32 { 0, 1, 2, 128 }
      IMM UINT32 { 0x5a3cc3a5, 0x11111111, 256, BYTES_PER_BLOCK }
      #define zero IMM[0].xxxx
      #define pattern IMM[1].xxxx
      #define mark IMM[1].yyyy
      #define place TEMP[0]   // x: this invocation's word, y: its partner's, z: its result
      #define step TEMP[1]
      #define seen TEMP[2]
      #define test TEMP[3]
      #define awaited TEMP[4]
      BGNSUB
        SHL test.x, SV[0], IMM[0].zzzz
        UMAD place.xz, SV[1].xxxx, IMM[1].wwzz, test.xxxx
        XOR place.y, place.xxxx, IMM[0].wwww
        STORE WORDS.x, place, zero
        MFENCE WORDS
        BARRIER
        AND test.x, place, IMM[0].wwww
        IF test
          MOV step.x, IMM[0].wwww   // flips left to see
          MOV awaited.x, pattern
          BGNLOOP
            ATOMOR seen.x, WORDS, place.yyyy, zero
            LFENCE WORDS
            XOR test.x, seen, awaited
            IF test
              USNE test.x, test, pattern
              IF test
                END
              ENDIF
            ELSE
              XOR awaited.x, awaited, pattern
              UADD step.x, step, -IMM[0].yyyy
              USEQ test.x, step, zero
              IF test
                BRK
              ENDIF
            ENDIF
          ENDLOOP
          ATOMXCHG seen.x, WORDS, place.yyyy, mark
          STORE RES[0].x, place.zzzz, mark
        ELSE
          MOV step.x, pattern
          BGNLOOP
            ATOMUADD seen.x, WORDS, place, step
            SFENCE WORDS
            USEQ test.x, seen, mark
            IF test
              BRK
            ENDIF
            INEG step.x, step
          ENDLOOP
          ATOMOR seen.x, WORDS, place, zero
          UADD seen.x, seen, -step
          USEQ test.x, seen, mark
          ATOMXCHG seen.x, RES[0], place.zzzz, test   // a plain store would race with the partner's exchange
        ENDIF
        RET
      ENDSUB
buffers:
  words: {type: u32, count: 1024}
steps:
  - dispatch: {block: [64], groups: [16], bind: {'RES[0]': words}}
  - expect: {of: words, equals: "(0xffffffff, 0x11111111)[i // 32 % 2]"}
