description: A hit takes the record at its instance's offset, plus the ray's, plus its geometry times the ray's stride.
include: payload.inc.yaml
params:
  places:
    # Columns 0 and 1 are the geometries of an instance at offset 0, and 2 and 3 of one at 1. Column 4 is empty.
    first: {table_places: "0, 0, 0", records: [0, 0, 1, 1, 10]}
    offset: {table_places: "2, 0, 1", records: [2, 2, 3, 3, 11]}
    stride: {table_places: "0, 2, 0", records: [0, 2, 1, 3, 10]}
    high_bits_ignored: {table_places: "0x11, 0x11, 0x10001", records: [1, 2, 2, 3, 11]}
    varying: {table_places: "n % 2, 0, n / 4", records: [0, 1, 1, 2, 11]}
  linking:
    whole: {libraries: []}
    libraries: {libraries: [{hit: "${hit_groups}"}, {miss: "${miss_shaders}"}]}
    nested_libraries: {libraries: [{generation: generate, libraries: [{hit: "${hit_groups}"}]}]}
let:
  pair:
    - triangles: [[0, 0, 1], [1, 0, 1], [0, 1, 1]]
    - triangles: [[1, 0, 1], [2, 0, 1], [1, 1, 1]]
  hit_groups:
    - closest_hit: {shader: mark, specialization: {0: 0}}
    - closest_hit: {shader: mark, specialization: {0: 1}}
    - closest_hit: {shader: mark, specialization: {0: 2}}
    - closest_hit: {shader: mark, specialization: {0: 3}}
  miss_shaders:
    - {shader: mark, specialization: {0: 10}}
    - {shader: mark, specialization: {0: 11}}
shaders:
  mark:
    glsl: |
      ${receiver}
      layout(constant_id = 0) const int RECORD = -1;
      void main() { payload = RECORD; }
scenes:
  world:
    - {geometries: "${pair}"}
    - {geometries: "${pair}", translate: [2, 0, 0], offset: 1}
buffers:
  results: {type: f32, count: 5}
steps:
  - trace:
      size: 5
      generation: generate
      hit: ${hit_groups}
      miss: ${miss_shaders}
      libraries: ${libraries}
      bind: {0: world, 1: results}
  - expect: {of: results, equals: "${records}"}
