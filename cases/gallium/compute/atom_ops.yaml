description: >
  Each of the ten atomics is applied twice to a word of its own that starts as 0xdeadbeef: with 0x11111111,
  then with the old value that it returned.
params:
  memory: {global: "RES[0]", local: RLOCAL}
shaders:
  main:
    defines: {WORDS: "${memory}"}
    memory: {local: 40}
    tgsi: |
      COMP
      DCL SV[0], THREAD_ID[0]
      DCL RES[0], BUFFER, RAW, WR
      DCL TEMP[0..2], LOCAL
      IMM UINT32 { 3735928559, 286331153, 1, 2 }
      #define start IMM[0].xxxx
      #define operand IMM[0].yyyy
      #define byte TEMP[0]
      #define ahead TEMP[1]
      #define old TEMP[2]
      // The next invocation's turn: the one for which `ahead` has come down to zero.
      #define TURN(...) IF ahead ELSE __VA_ARGS__ ENDIF UADD ahead.x, ahead, -IMM[0].zzzz
      #define TWICE(atomic) TURN(atomic old.x, WORDS, byte, operand atomic old.x, WORDS, byte, old)
      BGNSUB
        SHL byte.x, SV[0], IMM[0].wwww
        STORE WORDS.x, byte, start
        MOV ahead.x, SV[0]
        TWICE(ATOMUADD)
        TWICE(ATOMXCHG)
        // The second comparison fails, so it must leave the word alone.
        TURN(ATOMCAS old.x, WORDS, byte, start, operand ATOMCAS old.x, WORDS, byte, old, byte)
        TWICE(ATOMAND)
        TWICE(ATOMOR)
        TWICE(ATOMXOR)
        TWICE(ATOMUMIN)
        TWICE(ATOMUMAX)
        TWICE(ATOMIMIN)
        TWICE(ATOMIMAX)
        LOAD old.x, WORDS, byte
        STORE RES[0].x, byte, old
        RET
      ENDSUB
buffers:
  words: {type: u32, count: 10}
steps:
  - dispatch: {block: [10], groups: [1], bind: {'RES[0]': words}}
  - expect:
      of: words
      equals: [0xce6c8eef, 0xdeadbeef, 0x11111111, 0x10011001, 0xdfbdbfff,
               0x11111111, 0x11111111, 0xdeadbeef, 0xdeadbeef, 0x11111111]
