description: Each invocation takes an amount and a handle from the kernel's input, and debits that global buffer.
shaders:
  main:
    tgsi: |
      COMP
      DCL SV[0], THREAD_ID[0]
      DCL TEMP[0], LOCAL
      IMM UINT32 { 3, 0, 0, 0 }
      BGNSUB
        SHL TEMP[0].x, SV[0], IMM[0]
        LOAD TEMP[0].zw, RINPUT.xxyx, TEMP[0]   // z: the handle, w: the amount
        LOAD TEMP[0].y, RGLOBAL.xxxx, TEMP[0].zzzz
        UADD TEMP[0].x, -TEMP[0].wwww, TEMP[0].yyyy
        STORE RGLOBAL.x, TEMP[0].zzzz, TEMP[0]
        RET
      ENDSUB
buffers:
  a: &account {type: u32, count: 8, init: 0xdeadbeef}
  b: *account
  c: *account
  d: *account
  debits:
    type: u32
    init: [0x10001, address(a), 0x10003, address(b), 0x10005, address(c), 0x10007, address(d)]
steps:
  - dispatch: {block: [4], groups: [1], bind: {INPUT: debits, GLOBAL: [a, b, c, d]}}
  - expect: {of: a, equals: a - 0x10001 * (i == 0)}
  - expect: {of: b, equals: b - 0x10003 * (i == 0)}
  - expect: {of: c, equals: c - 0x10005 * (i == 0)}
  - expect: {of: d, equals: d - 0x10007 * (i == 0)}
