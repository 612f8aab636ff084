description: A word from one resource picks the resource to load from, differently for neighbouring invocations.
shaders:
  main:
    tgsi: |
      COMP
      DCL SV[0], THREAD_ID[0]
      DCL RES[0], BUFFER, RAW
      DCL RES[1..2], BUFFER, RAW
      DCL RES[3], BUFFER, RAW, WR
      DCL TEMP[0], LOCAL
      IMM UINT32 { 2, 0, 0, 0 }
      BGNSUB
        SHL TEMP[0].x, SV[0], IMM[0]
        LOAD TEMP[0].y, RES[0].xxxx, TEMP[0]
        LOAD TEMP[0].y, RES[TEMP[0].y+1].xxxx, TEMP[0]
        STORE RES[3].x, TEMP[0], TEMP[0].yyyy
        RET
      ENDSUB
buffers:
  choices: {type: u32, count: 64, init: i % 2}
  evens: {type: u32, count: 64, init: 2 * i}
  odds: {type: u32, count: 64, init: 2 * i + 1}
  chosen: {type: u32, count: 64}
steps:
  - dispatch:
      block: [64]
      groups: [1]
      bind: {'RES[0]': choices, 'RES[1]': evens, 'RES[2]': odds, 'RES[3]': chosen}
  - expect: {of: chosen, equals: 2 * i + i % 2}
