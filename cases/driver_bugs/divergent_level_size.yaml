description: The level that OpImageQuerySizeLod asks about may differ between invocations.
shaders:
  main:
    glsl: |
      #version 450
      layout(local_size_x = 2) in;
      layout(binding = 0) uniform sampler2D picture;
      layout(binding = 1) buffer Out { int widths[]; };
      void main() {
        int level = int(gl_LocalInvocationIndex);
        widths[level] = textureSize(picture, level).x;
      }
images:
  picture: {format: R8G8B8A8_UNORM, size: [2, 2], levels: 2, init: 0}
samplers:
  nearest: {}
buffers:
  widths: {type: i32, count: 2}
steps:
  - dispatch: {groups: 1, bind: {0: {resource: picture, sampler: nearest}, 1: widths}}
  - expect: {of: widths, equals: [2, 1]}
