description: Scalars, vectors and a struct arrive by value, wherever the compile options put them.
shaders:
  main:
    opencl: |
      typedef struct { char tag; float scale; short pair[2]; } Settings;

      kernel void take(char c, global float* out, ushort s, float3 v, Settings settings, uchar2 u) {
        vstore8((float8)(c, s, v, settings.tag, settings.scale, settings.pair[u.x]), 0, out);
        out[8] = u.y;
      }
params:
  passed_in:
    storage: {option: -cluster-pod-kernel-args}
    separate_buffers: {option: -cluster-pod-kernel-args=0}
    uniform: {option: -pod-ubo}
    push_constants: {option: -pod-pushconstant}
buffers:
  out: {type: f32, count: 9}
steps:
  - dispatch:
      groups: [1]
      options: ["${option}"]
      args: {c: -3, out: out, s: 65000, v: [0.5, 1.5, 2.5], settings: [-9, 0.25, 11, -12], u: [1, 200]}
  - expect: {of: out, equals: [-3, 65000, 0.5, 1.5, 2.5, -9, 0.25, -12, 200]}
