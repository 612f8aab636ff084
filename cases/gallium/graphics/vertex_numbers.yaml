description: >
  Each vertex of each instance is a point, in the column of its index and the row of its instance, and shows
  a system value. The draw adds 10 to each index and starts at instance 5, which INSTANCEID does not count.
params:
  value:
    vertex_id: {semantic: VERTEXID, expected: x + 10}
    vertex_id_nobase: {semantic: VERTEXID_NOBASE, expected: x}
    base_vertex: {semantic: BASEVERTEX, expected: 10}
    instance_id: {semantic: INSTANCEID, expected: y}
    base_instance: {semantic: BASEINSTANCE, expected: 5}
    draw_id: {semantic: DRAWID, expected: 0}
shaders:
  vertex:
    tgsi: |
      VERT
      DCL SV[0], VERTEXID
      DCL SV[1], INSTANCEID
      DCL SV[2], ${semantic}
      DCL OUT[0], POSITION
      DCL OUT[1].x, GENERIC[0]
      DCL TEMP[0]
      IMM FLT32 {0.5, 0.5, 0, 0}
      IMM FLT32 {-5.75, -0.75, 0, 1}
      U2F TEMP[0].x, SV[0].xxxx
      U2F TEMP[0].y, SV[1].xxxx
      MAD OUT[0], TEMP[0], IMM[0], IMM[1]
      MOV OUT[1].x, SV[2].xxxx
      END
  fragment:
    tgsi: |
      FRAG
      DCL IN[0].x, GENERIC[0], CONSTANT
      DCL OUT[0], COLOR
      MOV OUT[0].x, IN[0]
      END
buffers:
  indices: {type: u32, init: [0, 1, 2, 3]}
images:
  numbers: {format: R32_UINT, size: [4, 4], init: 99}
steps:
  - draw:
      vertex: vertex
      fragment: fragment
      color: numbers
      indices: indices
      vertex_offset: 10
      instances: 4
      first_instance: 5
      state: {topology: point_list}
  - expect: {of: numbers, equals: "${expected}"}
