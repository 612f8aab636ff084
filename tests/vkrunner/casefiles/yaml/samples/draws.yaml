shaders:
  place:
    glsl: |
      #version 450
      layout(location = 0) in vec2 corner;
      layout(location = 3) in float shift;
      void main() { gl_Position = vec4(corner.x + shift, corner.y, 0.5, 1); }
  paint:
    glsl: |
      #version 450
      layout(push_constant) uniform Push { vec4 tint; };
      layout(location = 0) out vec4 color;
      void main() { color = tint; }
buffers:
  corners: {type: vec2, init: [[9, 9], [-1, -1], [-0.5, -1], [-1, 1], [-0.5, 1]]}
  order: {type: u16, init: [0, 1, 2, 3]}
  shifts: {type: f32, init: [0, 1]}
images:
  samples: {format: R8G8B8A8_UNORM, size: [8, 8], samples: 4}
  resolved: {format: R8G8B8A8_UNORM, size: [8, 8]}
  picture: {format: R8G8B8A8_UNORM, size: [8, 8]}
  depth: {format: D32_SFLOAT_S8_UINT, size: [8, 8]}
steps:
  - clear: picture
  - clear: {image: depth, stencil: 3}
  - draw:
      vertex: place
      fragment: {shader: paint, entry: main}
      color: picture
      depth: depth
      attributes: {0: corners, 3: {buffer: shifts, per_instance: true}}
      indices: order
      vertex_offset: 1
      instances: 2
      push: {type: vec4, values: [1, 0, 0, 1]}
      state:
        topology: triangle_strip
        depthTestEnable: true
        depthWriteEnable: true
        stencilTestEnable: true
        front: &stencil {passOp: increment_and_clamp}
        back: *stencil
  - draw:
      fragment: paint
      color: picture
      depth: depth
      rectangle: [0, 4, 8, 4, 0.75]
      push: {type: vec4, values: [0, 1, 0, 1]}
      state: {depthTestEnable: true, cullMode: back}
  - expect: {of: picture, channels: rg, equals: "(x % 4 < 2, x % 4 >= 2 and y >= 4)[c]"}
  - expect: {of: depth, equals: "(0.5, 4)[c] if x % 4 < 2 else (1, 3)[c]"}
  - draw: {fragment: paint, color: samples, resolve: resolved, push: {type: vec4, values: 0.2}}
  - expect: {of: resolved, equals: 0.2}
