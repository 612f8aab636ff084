description: >
  Nested calls pass values in registers, one of them conditionally, from an entry that is not the first
  subroutine. The three layers of a block share each texel, so all must load it before any stores.
shaders:
  main:
    schedule: lockstep
    tgsi: |
      COMP
      DCL SV[0], THREAD_ID[0]
      DCL SV[1], BLOCK_ID[0]
      DCL SV[2], BLOCK_SIZE[0]
      DCL RES[0], 2D, RAW, WR
      DCL TEMP[0..1]
      DCL TEMP[2], LOCAL
      IMM UINT32 { 0, 1, 2, 11 }
      #define value TEMP[0]
      #define calls TEMP[1]
      #define texel TEMP[2]

       0: BGNSUB                       // counts a call
       1:   UADD calls.x, calls, IMM[0].yyyy
       2: ENDSUB

       3: BGNSUB                       // counts one call, and another if the value's square is below 11
       4:   CAL :0
       5:   UMUL value.y, value.xxxx, value.xxxx
       6:   USGE value.z, value.yyyy, IMM[0].wwww
       7:   IF value.zzzz
       8:     RET
       9:   ENDIF
      10:   CAL :0
      11:   RET
      12: ENDSUB

      13: BGNSUB
      14:   UMAD texel.xy, SV[1], SV[2], SV[0]
      15:   SHL texel.x, texel, IMM[0].zzzz
      16:   LOAD value.x, RES[0], texel
      17:   XOR calls.x, value, value
      18:   CAL :3
      19:   STORE RES[0].x, texel, calls
      20:   RET
      21: ENDSUB
images:
  texels: {format: PIPE_FORMAT_R32_UINT, size: [15, 12], init: 15 * y + x}
steps:
  - dispatch: {entry: 13, block: [3, 3, 3], groups: [5, 4, 1], bind: {'RES[0]': texels}}
  - expect: {of: texels, equals: 2 if texels < 4 else 1}
