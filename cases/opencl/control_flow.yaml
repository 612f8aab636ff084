description: Neighbouring invocations leave loops at different times and fall through a switch.
shaders:
  main:
    opencl: |
      int triangle(int n) {
        int sum = 0;
        do sum += n; while (n-- > 0);
        return sum;
      }

      kernel void diverge(global int* out) {
        int i = get_global_id(0), result = 0;
        for (int round = 0; round < 3; round++) {
          switch ((i + round) % 4) {
            case 0: continue;
            case 1: result += 1000;
            default: result += triangle(i); break;
            case 3: result -= 1;
          }
        }
        out[i] = result;
      }
buffers:
  out: {type: i32, count: 64}
steps:
  - dispatch: {groups: [2], block: [32], args: [out]}
  - expect: {of: out, equals: "(1000, 999, -1, 999)[i % 4] + (2, 2, 1, 1)[i % 4] * (i * (i + 1) // 2)"}
