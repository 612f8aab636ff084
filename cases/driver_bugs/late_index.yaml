description: In `a[i++] = x`, the element is picked by the value that `i` had before the increment.
shaders:
  main:
    glsl: |
      #version 450
      layout(local_size_x = 1) in;
      layout(binding = 0) buffer Data { int count; int sums[4]; };
      void main() {
        int a[4] = int[](10, 20, 30, 40), i = 0;
        for (int j = 0; j < count; j++) {
          if (j != 1) {
            int before = a[i];
            a[i++] = before + 1;  // under test
          }
        }
        sums = a;
      }
buffers:
  data: {type: i32, init: [3, 0, 0, 0, 0]}
steps:
  - dispatch: {groups: 1, bind: {0: data}}
  - expect: {of: data, equals: [3, 11, 21, 30, 40]}
