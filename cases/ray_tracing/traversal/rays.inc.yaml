# Ray n starts at (n + 0.25, 0.5, 0) and runs along z, through column n of the scene `world`.
# query.inc.yaml and pipeline.inc.yaml each cast these rays, and store what each one met.
let:
  rays: 8
  flags: gl_RayFlagsNoneEXT
  mask: 0xff
  t_min: 0.0
  t_max: 1000.0
  accept: "true"      # whether a triangle that is not opaque counts, by its number `primitive`
  box_distance: 1.5   # where a ray meets the shape inside box number `primitive`
  extensions: ""
  hit_struct: |
    struct Hit { float t; int instance; int primitive; uint asked; };
structs:
  # A miss has -1 in the first three. `asked` is 1 if the shader was asked about a triangle.
  Hit: {t: f32, instance: i32, primitive: i32, asked: u32}
buffers:
  hits: {type: Hit, count: "${rays}"}
