description: What a mesh shader writes for its vertices and primitives reaches the later stages.
include: pixels.inc.yaml
params:
  output:
    # The first vertex of a primitive provides a flat value.
    flat:
      outputs: "layout(location = 0) flat out uint values[];"
      write: for (uint k = 0; k < 3; k++) values[first + k] = 100 * row + column + 1000 * k;
      inputs: layout(location = 0) flat in uint value;
    # The pixel's centre is the mean of the three vertices.
    interpolated:
      outputs: "layout(location = 0) out float values[];"
      write: for (uint k = 0; k < 3; k++) values[first + k] = column + 3.0 * k * k;
      inputs: layout(location = 0) in float value;
      color: uint(value + 0.5)
      expected: x + 5
    vertex_and_primitive:
      outputs: |
        layout(location = 0) flat out uvec2 of_vertex[];
        layout(location = 1) perprimitiveEXT out Primitive { uint list[2]; } of_primitive[];
      write: |
        for (uint k = 0; k < 3; k++) of_vertex[first + k] = uvec2(row, k);
        for (uint k = 0; k < 2; k++) of_primitive[column].list[k] = column * k + 100 * (1 - k);
      inputs: |
        layout(location = 0) flat in uvec2 of_vertex;
        layout(location = 1) perprimitiveEXT in Primitive { flat uint list[2]; };
      color: list[0] * of_vertex.x + of_vertex.y + list[1]
    primitive_id:
      outputs: ""
      write: gl_MeshPrimitivesEXT[column].gl_PrimitiveID = int(100 * row + column);
      inputs: ""
      color: gl_PrimitiveID
    cull_primitive:
      write: |
        values[column] = 100 * row + column;
        gl_MeshPrimitivesEXT[column].gl_CullPrimitiveEXT = (row + column) % 3 == 0;
      drawn: (x + y) % 3
    # The store to `values` keeps a compiler from making this the case above.
    cull_primitive_in_a_branch:
      write: |
        if ((row + column) % 3 == 0) {
          gl_MeshPrimitivesEXT[column].gl_CullPrimitiveEXT = true;
          values[column] = 0;
        } else {
          gl_MeshPrimitivesEXT[column].gl_CullPrimitiveEXT = false;
          values[column] = 100 * row + column;
        }
      drawn: (x + y) % 3
    # A primitive is culled only if all of its vertices are outside.
    cull_distance:
      declarations: "out gl_MeshPerVertexEXT { vec4 gl_Position; float gl_CullDistance[1]; } gl_MeshVerticesEXT[];"
      write: |
        values[column] = 100 * row + column;
        for (uint k = 0; k < 3; k++) gl_MeshVerticesEXT[first + k].gl_CullDistance[0] = k < column % 4 ? -1.0 : 1.0;
      drawn: x % 4 != 3
    through_workgroup_memory:
      declarations: shared uint kept[32];
      prepare: |
        kept[31 - gl_LocalInvocationIndex] = 100 * row + 31 - gl_LocalInvocationIndex;
        barrier();
      write: values[column] = kept[column];
