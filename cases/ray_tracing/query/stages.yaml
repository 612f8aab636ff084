description: A ray query gives the same hits in every stage.
include: [query.inc.yaml, ../traversal/transforms.inc.yaml]
params:
  stage:
    vertex:
      main: void main() { cast_ray(gl_VertexIndex); gl_PointSize = 1; }
      step:
        draw:
          vertex: main
          count: 5
          size: [1, 1]
          state: {topology: point_list, rasterizerDiscardEnable: true}
          bind: {0: world, 1: hits}
    fragment:
      main: void main() { cast_ray(uint(gl_FragCoord.x)); }
      step: {draw: {fragment: main, size: [5, 1], bind: {0: world, 1: hits}}}
    generation:
      extensions: "#extension GL_EXT_ray_tracing : require"
      main: void main() { cast_ray(gl_LaunchIDEXT.x); }
      step: {trace: {generation: main, size: 5, bind: {0: world, 1: hits}}}
steps:
  - ${step}
  - expect: {of: hits, equals: "${expected}", abs: 0.01}
