shaders:
  main:
    glsl: |
      #version 450
      layout(local_size_x = 4) in;
      struct Pair { uint whole; float half_of_it; };
      layout(binding = 0) buffer In { uint source[]; };
      layout(binding = 1) buffer Out { Pair pairs[]; };
      void main() {
        uint i = gl_GlobalInvocationID.x;
        pairs[i] = Pair(source[i], source[i] / 2.0);
      }
structs:
  Pair: {whole: u32, half_of_it: f32}
buffers:
  source: {type: u32, count: 4, init: i * 2}
  pairs: {type: Pair, count: 4}
