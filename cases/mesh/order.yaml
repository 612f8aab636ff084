description: Primitives are drawn in the order of their workgroups, and within one in the order of their indices.
include: pixels.inc.yaml
params:
  among:
    # Four workgroups draw each row.
    workgroups:
      row: gl_WorkGroupID.x % 8
      write: values[column] = gl_WorkGroupID.x;
      draw: {mesh: mesh, fragment: fragment, color: picture, groups: 32}
      expected: 24 + y
    # Each primitive takes the vertices of the first in its group of four.
    primitives:
      write: |
        values[column] = column;
        gl_PrimitiveTriangleIndicesEXT[column] = 3 * (column & ~3) + uvec3(0, 1, 2);
      drawn: x % 4 == 0
      expected: x + 3
