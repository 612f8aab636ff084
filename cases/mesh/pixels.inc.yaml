# A mesh shader that draws one row of a 32 by 8 picture in each workgroup, with a primitive for each pixel.
#
# A primitive covers the centre of its pixel and no other, so nothing depends on the rules for edges. A pixel
# that is drawn gets the fragment shader's `color`, by default 100 * row + column. The others stay 9999.
let:
  size: 32  # of a workgroup. Each invocation writes the primitives whose column is its own, modulo the size
  row: gl_WorkGroupID.x
  columns: 32  # how many primitives the workgroup outputs
  drawn: true  # for the pixel (x, y)
  expected: 100 * y + x

  shape: ${triangles}
  triangles:
    layout: triangles, max_vertices = 96
    vertices: 3
    code: |
      place(first, column + 0.25, row + 0.25);
      place(first + 1, column + 1.0, row + 0.25);
      place(first + 2, column + 0.25, row + 1.0);
      gl_PrimitiveTriangleIndicesEXT[column] = uvec3(first, first + 1, first + 2);
  points:
    layout: points, max_vertices = 32
    vertices: 1
    code: |
      place(first, column + 0.5, row + 0.5);
      gl_MeshVerticesEXT[first].gl_PointSize = 1.0;
      gl_PrimitivePointIndicesEXT[column] = first;
  first_vertex: ${shape.vertices} * column

  # What goes from the mesh shader to the fragment shader.
  outputs: "layout(location = 0) perprimitiveEXT out uint values[];"
  write: values[column] = 100 * row + column;
  inputs: layout(location = 0) perprimitiveEXT flat in uint value;
  color: value

  declarations: ""
  prepare: ""
  draw: {mesh: mesh, fragment: fragment, color: picture, groups: 8}
shaders:
  mesh:
    glsl: |
      #version 460
      #extension GL_EXT_mesh_shader : require
      layout(local_size_x = ${size}) in;
      layout(${shape.layout}, max_primitives = 32) out;
      ${outputs}
      ${declarations}
      void place(uint vertex, float x, float y) {
        gl_MeshVerticesEXT[vertex].gl_Position = vec4(x / 16.0 - 1.0, y / 4.0 - 1.0, 0.0, 1.0);
      }
      void main() {
        uint row = ${row}, columns = ${columns};
        SetMeshOutputsEXT(${shape.vertices} * columns, columns);
        ${prepare}
        for (uint column = gl_LocalInvocationIndex; column < columns; column += ${size}) {
          uint first = ${first_vertex};
          ${shape.code}
          ${write}
        }
      }
  fragment:
    target_env: vulkan1.2
    glsl: |
      #version 460
      #extension GL_EXT_mesh_shader : require
      ${inputs}
      layout(location = 0) out uint color;
      void main() { color = ${color}; }
images:
  picture: {format: R32_UINT, size: [32, 8], init: 9999}
steps:
  - draw: ${draw}
  - expect: {of: picture, equals: "${expected} if ${drawn} else 9999"}
