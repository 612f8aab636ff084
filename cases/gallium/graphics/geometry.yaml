description: >
  Two lines go in, one for each half of the picture from top to bottom. Two invocations for each line, one
  for each half from left to right, emit two strips that are a column wide. Each strip shows its invocation,
  its primitive, its own number, and a value of the line's vertex with that number.
include: picture.inc.yaml
shaders:
  vertex: {tgsi: "${pass_position}"}
  geometry:
    tgsi: |
      GEOM
      PROPERTY GS_INPUT_PRIMITIVE LINES
      PROPERTY GS_OUTPUT_PRIMITIVE TRIANGLE_STRIP
      PROPERTY GS_MAX_OUTPUT_VERTICES 8
      PROPERTY GS_INVOCATIONS 2
      DCL IN[][0], POSITION
      DCL IN[][1], GENERIC[0]
      DCL SV[0], INVOCATIONID
      DCL SV[1], PRIM_ID
      DCL OUT[0], POSITION
      DCL OUT[1], GENERIC[0]
      DCL TEMP[0..1]
      DCL ADDR[0]
      IMM FLT32 {0, 0.5, 1, -1}
      #define strip TEMP[0].xxxx
      #define left TEMP[1].xxxx
      #define CORNER(vertex, step) MOV OUT[0], IN[vertex][0] ADD OUT[0].x, left, IMM[0].step EMIT IMM[0].xxxx
      0: BGNSUB
        ARL ADDR[0].x, strip
        U2F OUT[1].x, SV[0].xxxx
        U2F OUT[1].y, SV[1].xxxx
        MOV OUT[1].z, strip
        MOV OUT[1].w, IN[ADDR[0].x][1].yyyy
        MAD TEMP[1].x, strip, IMM[0].yyyy, OUT[1].xxxx
        ADD TEMP[1].x, left, IMM[0].wwww
        CORNER(0, xxxx) CORNER(1, xxxx) CORNER(0, yyyy) CORNER(1, yyyy)
        ENDPRIM IMM[0].xxxx
      21: ENDSUB
      22: MOV TEMP[0].x, IMM[0].xxxx
      CAL :0
      MOV TEMP[0].x, IMM[0].zzzz
      CAL :0
      END
  fragment: {tgsi: "${show_input}"}
buffers:
  ends: {type: vec2, init: [[0, -1], [0, 0], [0, 0], [0, 1]]}
steps:
  - draw:
      vertex: vertex
      geometry: {shader: geometry, entry: 22}
      fragment: fragment
      color: picture
      attributes: ends
      state: {topology: line_list}
  - expect: {of: picture, equals: "(x // 2, y // 2, x % 2, y // 2 + x % 2 - 1)[c]", abs: 0.001}
