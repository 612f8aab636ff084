description: One kernel writes an image; another reads it through literal samplers and one that is passed.
shaders:
  main:
    opencl: |
      constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
      constant sampler_t repeat = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;

      kernel void paint(write_only image2d_t image) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagei(image, at, (int4)(at.x - 10 * at.y, get_image_dim(image), 1));
      }

      int red(image2d_t image, sampler_t sampler, float2 at) { return read_imagei(image, sampler, at).x; }

      kernel void look(image2d_t image, sampler_t given, global int* out) {
        out[0] = read_imagei(image, border, (int2)(2, 1)).x;
        out[1] = read_imagei(image, border, (int2)(7, 1)).y;
        out[2] = red(image, repeat, (float2)(1.5f, -0.1f));
        out[3] = red(image, given, (float2)(99, 1));
        out[4] = read_imagei(image, (int2)(6, 2)).x;
        out[5] = get_image_channel_order(image) == CLK_RGBA;
        out[6] = get_image_channel_data_type(image) == CLK_SIGNED_INT32;
      }
images:
  image: {format: R32G32B32A32_SINT, size: [7, 3]}
samplers:
  edge: {address: clamp_to_edge, normalized: false}
buffers:
  out: {type: i32, count: 7}
steps:
  - dispatch: {entry: paint, groups: [7, 3], args: [image]}
  - expect: {of: image, equals: "(x - 10 * y, 7, 3, 1)[c]"}
  - dispatch: {entry: look, groups: [1], args: [image, edge, out]}
  - expect: {of: out, equals: [-8, 0, -17, -4, -14, 1, 1]}
