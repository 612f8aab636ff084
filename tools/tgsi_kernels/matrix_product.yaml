description: The square of a 192 x 192 matrix of small whole numbers.
include: race.inc.yaml
let: {type: f32, count: 192 * 192, groups: [12, 24]}
buffers:
  source: {type: f32, count: "${count}", init: random_bits(1) % 16}
shaders:
  glsl:
    glsl: |
      #version 450
      layout(local_size_x = 16, local_size_y = 8) in;
      layout(binding = 0) buffer Source { float a[]; };
      layout(binding = 1) buffer Result { float c[]; };
      void main() {
        uvec2 at = gl_GlobalInvocationID.xy;
        float sum = 0;
        for (uint k = 0; k < 192; k++) sum += a[at.y * 192 + k] * a[k * 192 + at.x];
        c[at.y * 192 + at.x] = sum;
      }
  tgsi:
    tgsi: |
      COMP
      PROPERTY CS_FIXED_BLOCK_WIDTH 16
      PROPERTY CS_FIXED_BLOCK_HEIGHT 8
      DCL SV[0], THREAD_ID
      DCL SV[1], BLOCK_ID
      DCL BUFFER[0..1]
      DCL TEMP[0..3]
      IMM[0] UINT32 {16, 8, 192, 2}
      IMM[1] UINT32 {0, 1, 0, 0}
      UMAD TEMP[0].xy, SV[1], IMM[0], SV[0]
      MOV TEMP[1].xy, IMM[1].xxxx
      BGNLOOP
        USGE TEMP[2].x, TEMP[1].xxxx, IMM[0].zzzz
        UIF TEMP[2].xxxx
          BRK
        ENDIF
        UMAD TEMP[2].x, TEMP[0].yyyy, IMM[0].zzzz, TEMP[1].xxxx
        UMAD TEMP[2].y, TEMP[1].xxxx, IMM[0].zzzz, TEMP[0].xxxx
        SHL TEMP[2].xy, TEMP[2], IMM[0].wwww
        LOAD TEMP[3].x, BUFFER[0], TEMP[2].xxxx
        LOAD TEMP[2].x, BUFFER[0], TEMP[2].yyyy
        MAD TEMP[1].y, TEMP[3].xxxx, TEMP[2].xxxx, TEMP[1].yyyy
        UADD TEMP[1].x, TEMP[1].xxxx, IMM[1].yyyy
      ENDLOOP
      UMAD TEMP[0].x, TEMP[0].yyyy, IMM[0].zzzz, TEMP[0].xxxx
      SHL TEMP[0].x, TEMP[0].xxxx, IMM[0].wwww
      STORE BUFFER[1].x, TEMP[0].xxxx, TEMP[1].yyyy
      END
