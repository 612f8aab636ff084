description: A workgroup outputs as many primitives as it says, whichever invocations write them.
include: pixels.inc.yaml
params:
  kind:
    triangles: {}
    points: {shape: "${points}"}
  amount:
    all: {}
    some: {columns: 4 * row, drawn: x < 4 * y}  # none in the first row
    vertices_reversed: {first_vertex: "${shape.vertices} * (31 - column)"}
  size: [1, 7, 32, 128]
