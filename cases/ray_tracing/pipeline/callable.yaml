description: Each ray of a three-dimensional launch calls the shader that it picks, which may call another.
let:
  head: |
    #version 460
    #extension GL_EXT_ray_tracing : require
shaders:
  generate:
    glsl: |
      ${head}
      layout(binding = 0) buffer Results { uint results[]; };
      layout(location = 0) callableDataEXT uint number;
      void main() {
        uvec3 id = gl_LaunchIDEXT, size = gl_LaunchSizeEXT;
        uint n = (id.z * size.y + id.y) * size.x + id.x;
        number = n;
        executeCallableEXT(n % 2, 0);
        results[n] = number;
      }
  square:
    glsl: |
      ${head}
      layout(location = 0) callableDataInEXT uint number;
      void main() { number *= number; }
  square_the_next:
    glsl: |
      ${head}
      layout(location = 0) callableDataInEXT uint number;
      layout(location = 1) callableDataEXT uint next;
      void main() { next = number + 1; executeCallableEXT(0, 1); number += next; }
buffers:
  results: {type: u32, count: 5 * 3 * 7}
steps:
  - trace: {size: [5, 3, 7], generation: generate, callable: [square, square_the_next], bind: {0: results}}
  - expect: {of: results, equals: i + (i + 1) ** 2 if i % 2 else i ** 2}
