description: >
  Builtins within OpenCL's error bounds. They are built from +, - and *, so a driver that
  rounds those wrongly, or reorders them in spite of NoContraction, fails here.
shaders:
  main:
    opencl: |
      kernel void apply(global float* out, global const float* in) {
        float x = in[get_global_id(0)];
        out[get_global_id(0)] = ${call};
      }
params:
  function:
    sin: {call: sin(x), input: (i - 256) * 12345.625, reference: sin(f64(src)), ulp: 4}
    exp: {call: exp(x), input: (i - 256) / 3, reference: exp(f64(src)), ulp: 3}
    log: {call: log(x), input: 1 + (i - 256) / 1024, reference: log(f64(src)), ulp: 3}
    pow: {call: "pow(x, 75.5f)", input: 1 + (i - 256) / 512, reference: f64(src) ** 75.5, ulp: 16}
    fma: {call: "fma(x, x, -1.0f)", input: 1 + i / 2 ** 20, reference: f64(src) * f64(src) - 1, ulp: 0}
buffers:
  src: {type: f32, count: 512, init: "${input}"}
  out: {type: f32, count: 512}
steps:
  - dispatch: {groups: [8], block: [64], args: [out, src]}
  - expect: {of: out, equals: "${reference}", ulp: "${ulp}"}
