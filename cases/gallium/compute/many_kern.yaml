description: One program holds four kernels, each of which writes its own number to its own word.
shaders:
  main:
    tgsi: |
      COMP
      DCL RES[0], BUFFER, RAW, WR
      IMM UINT32 { 0, 1, 2, 3 }
      #define KERNEL(channel) BGNSUB STORE RES[0].channel, IMM[0].xxxx, IMM[0] RET ENDSUB
      0: KERNEL(x)
      4: KERNEL(y)
      8: KERNEL(z)
      12: KERNEL(w)
buffers:
  words: {type: u32, init: [9, 9, 9, 9]}
steps:
  - dispatch: {entry: 8, block: [1], groups: [1], bind: &bound {'RES[0]': words}}
  - expect: {of: words, equals: [9, 9, 2, 9]}
  - dispatch: {entry: 0, block: [1], groups: [1], bind: *bound}
  - expect: {of: words, equals: [0, 9, 2, 9]}
  - dispatch: {entry: 12, block: [1], groups: [1], bind: *bound}
  - dispatch: {entry: 4, block: [1], groups: [1], bind: *bound}
  - expect: {of: words, equals: i}
