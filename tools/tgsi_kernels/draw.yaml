description: One draw through all five graphics stages, in TGSI and in GLSL. The two pictures must agree.
shaders:
  tgsi_vertex:
    tgsi: |
      VERT
      DCL IN[0]
      DCL OUT[0], POSITION
      DCL OUT[1], GENERIC[0]
      DCL CONST[0][0..7]
      DCL TEMP[0]
        0: MUL TEMP[0], CONST[0][0], IN[0].xxxx
        1: MAD TEMP[0], CONST[0][1], IN[0].yyyy, TEMP[0]
        2: MAD TEMP[0], CONST[0][2], IN[0].zzzz, TEMP[0]
        3: MAD OUT[0], CONST[0][3], IN[0].wwww, TEMP[0]
        4: ADD OUT[1], IN[0], CONST[0][4]
        5: END
  glsl_vertex:
    glsl: |
      #version 450
      layout(location = 0) in vec4 corner;
      layout(location = 0) out vec4 normal;
      layout(binding = 0) uniform Scene { mat4 transform; vec4 bulge, light, ambient, shine; };
      void main() {
        gl_Position = transform * corner;
        normal = corner + bulge;
      }
  tgsi_control:
    tgsi: |
      TESS_CTRL
      PROPERTY TCS_VERTICES_OUT 3
      DCL IN[][0], POSITION
      DCL IN[][1], GENERIC[0]
      DCL SV[0], INVOCATIONID
      DCL OUT[][0], POSITION
      DCL OUT[][1], GENERIC[0]
      DCL OUT[2], TESSOUTER
      DCL OUT[3], TESSINNER
      DCL ADDR[0]
      IMM[0] FLT32 {2, 0, 0, 0}
        0: UARL ADDR[0].x, SV[0].xxxx
        1: MOV OUT[ADDR[0].x][0], IN[ADDR[0].x][0]
        2: MOV OUT[ADDR[0].x][1], IN[ADDR[0].x][1]
        3: MOV OUT[2].xyz, IMM[0].xxxx
        4: MOV OUT[3].x, IMM[0].xxxx
        5: END
  glsl_control:
    glsl: |
      #version 450
      layout(vertices = 3) out;
      layout(location = 0) in vec4 given[];
      layout(location = 0) out vec4 normal[];
      void main() {
        gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
        normal[gl_InvocationID] = given[gl_InvocationID];
        gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = gl_TessLevelInner[0] = 2;
      }
  tgsi_evaluation:
    tgsi: |
      TESS_EVAL
      PROPERTY TES_PRIM_MODE 4
      PROPERTY TES_SPACING 2
      DCL IN[][0], POSITION
      DCL IN[][1], GENERIC[0]
      DCL SV[0], TESSCOORD
      DCL OUT[0], POSITION
      DCL OUT[1], GENERIC[0]
      DCL TEMP[0]
        0: MUL TEMP[0], IN[0][0], SV[0].xxxx
        1: MAD TEMP[0], IN[1][0], SV[0].yyyy, TEMP[0]
        2: MAD OUT[0], IN[2][0], SV[0].zzzz, TEMP[0]
        3: MUL TEMP[0], IN[0][1], SV[0].xxxx
        4: MAD TEMP[0], IN[1][1], SV[0].yyyy, TEMP[0]
        5: MAD OUT[1], IN[2][1], SV[0].zzzz, TEMP[0]
        6: END
  glsl_evaluation:
    glsl: |
      #version 450
      layout(triangles) in;
      layout(location = 0) in vec4 given[];
      layout(location = 0) out vec4 normal;
      void main() {
        vec3 t = gl_TessCoord;
        gl_Position = gl_in[0].gl_Position * t.x + gl_in[1].gl_Position * t.y + gl_in[2].gl_Position * t.z;
        normal = given[0] * t.x + given[1] * t.y + given[2] * t.z;
      }
  tgsi_geometry:
    tgsi: |
      GEOM
      PROPERTY GS_INPUT_PRIMITIVE TRIANGLES
      PROPERTY GS_OUTPUT_PRIMITIVE TRIANGLE_STRIP
      PROPERTY GS_MAX_OUTPUT_VERTICES 3
      DCL IN[][0], POSITION
      DCL IN[][1], GENERIC[0]
      DCL OUT[0], POSITION
      DCL OUT[1], GENERIC[0]
      IMM[0] UINT32 {0, 0, 0, 0}
        0: MOV OUT[0], IN[0][0]
        1: MOV OUT[1], IN[0][1]
        2: EMIT IMM[0].xxxx
        3: MOV OUT[0], IN[1][0]
        4: MOV OUT[1], IN[1][1]
        5: EMIT IMM[0].xxxx
        6: MOV OUT[0], IN[2][0]
        7: MOV OUT[1], IN[2][1]
        8: EMIT IMM[0].xxxx
        9: END
  glsl_geometry:
    glsl: |
      #version 450
      layout(triangles) in;
      layout(triangle_strip, max_vertices = 3) out;
      layout(location = 0) in vec4 given[];
      layout(location = 0) out vec4 normal;
      void main() {
        for (int n = 0; n < 3; n++) {
          gl_Position = gl_in[n].gl_Position;
          normal = given[n];
          EmitVertex();
        }
      }
  tgsi_fragment:
    tgsi: |
      FRAG
      DCL IN[0], GENERIC[0], PERSPECTIVE
      DCL OUT[0], COLOR
      DCL SAMP[0]
      DCL SVIEW[0], 2D, FLOAT
      DCL CONST[0][0..7]
      DCL TEMP[0..1]
      IMM[0] FLT32 {0, 0, 0, 0}
        0: DP3 TEMP[0].x, IN[0], IN[0]
        1: RSQ TEMP[0].x, TEMP[0].xxxx
        2: MUL TEMP[0].xyz, IN[0], TEMP[0].xxxx
        3: DP3 TEMP[0].x, TEMP[0], CONST[0][5]
        4: KILL_IF TEMP[0].xxxx
        5: POW TEMP[0].y, TEMP[0].xxxx, CONST[0][7].xxxx
        6: TEX TEMP[1], IN[0], SAMP[0], 2D
        7: MAD TEMP[1], TEMP[1], TEMP[0].xxxx, CONST[0][6]
        8: ADD_SAT OUT[0], TEMP[1], TEMP[0].yyyy
        9: END
  glsl_fragment:
    glsl: |
      #version 450
      layout(location = 0) in vec4 normal;
      layout(location = 0) out vec4 color;
      layout(binding = 0) uniform Scene { mat4 transform; vec4 bulge, light, ambient, shine; };
      layout(binding = 1) uniform sampler2D paint;
      void main() {
        float lit = dot(normalize(normal.xyz), light.xyz);
        if (lit < 0) discard;
        color = clamp(texture(paint, normal.xy) * lit + ambient + pow(lit, shine.x), 0, 1);
      }
buffers:
  scene:
    type: vec4
    init: [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1], [0, 0, 2, 0], [0.3, 0.2, 0.9, 0],
           [0.1, 0.1, 0.1, 0], [16, 0, 0, 0]]
images:
  paint: {format: R8G8B8A8_UNORM, size: [4, 4], init: "random(1)"}
  ours: {format: R8G8B8A8_UNORM, size: [64, 64]}
  peers: {format: R8G8B8A8_UNORM, size: [64, 64]}
samplers:
  smooth: {filter: linear}
steps:
  - draw:
      vertex: tgsi_vertex
      tessellation_control: tgsi_control
      tessellation_evaluation: tgsi_evaluation
      geometry: tgsi_geometry
      fragment: tgsi_fragment
      color: ours
      bind: {'CONST[0]': scene, 'SVIEW[0]': paint, 'SAMP[0]': smooth}
  - draw:
      vertex: glsl_vertex
      tessellation_control: glsl_control
      tessellation_evaluation: glsl_evaluation
      geometry: glsl_geometry
      fragment: glsl_fragment
      color: peers
      bind: {0: scene, 1: {resource: paint, sampler: smooth}}
  - expect: {of: ours, same_as: peers, rmse: 0.5}
