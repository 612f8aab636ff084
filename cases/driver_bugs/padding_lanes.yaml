description: >-
  Only a workgroup's own invocations run. The first loop ends at once for this one, and would never end for
  an invocation whose loads gave 0. lavapipe 22 has such invocations, and spends all its iterations on them.
shaders:
  main:
    glsl: |
      #version 450
      layout(local_size_x = 1) in;
      layout(binding = 0) buffer Data { uint values[]; };
      void main() {
        uint id = gl_LocalInvocationID.x, at = id, count = 0;
        while (values[at] == 0) at++;  // under test
        while (count < values[at]) count += values[id + 1];
        values[id + 2] = count;
      }
buffers:
  data: {type: u32, init: [5, 1, 0]}
steps:
  - dispatch: {groups: 1, bind: {0: data}}
  - expect: {of: data, equals: [5, 1, 5]}
