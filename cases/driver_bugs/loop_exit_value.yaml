description: What an invocation loaded in its last iteration stays as it is while other invocations loop on.
shaders:
  main:
    glsl: |
      #version 450
      layout(local_size_x = 4) in;
      layout(binding = 0) buffer Data { uint values[4]; uint last[4]; };
      void main() {
        uint id = gl_LocalInvocationIndex, i = 0, loaded;
        do {
          loaded = values[i];  // under test
        } while (i++ < id);
        last[id] = loaded;
      }
buffers:
  data: {type: u32, init: [11, 12, 13, 14, 0, 0, 0, 0]}
steps:
  - dispatch: {groups: 1, bind: {0: data}}
  - expect: {of: data, equals: [11, 12, 13, 14, 11, 12, 13, 14]}
