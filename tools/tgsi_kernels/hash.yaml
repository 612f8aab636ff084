description: 256 rounds of multiplying and folding on four words for each invocation.
include: race.inc.yaml
let: {type: u32, count: 256 * 1024, groups: [1024]}
buffers:
  source: {type: u32, count: "${count}", init: u32(random_bits(1))}
shaders:
  glsl:
    glsl: |
      #version 450
      layout(local_size_x = 64) in;
      layout(binding = 0) buffer Source { uvec4 source[]; };
      layout(binding = 1) buffer Result { uvec4 hashes[]; };
      void main() {
        uvec4 h = source[gl_GlobalInvocationID.x];
        for (uint n = 0; n < 256; n++) {
          h = h * 2654435761u + h.yzwx;
          h ^= h >> 15;
        }
        hashes[gl_GlobalInvocationID.x] = h;
      }
  tgsi:
    tgsi: |
      COMP
      PROPERTY CS_FIXED_BLOCK_WIDTH 64
      DCL SV[0], THREAD_ID
      DCL SV[1], BLOCK_ID
      DCL BUFFER[0..1]
      DCL TEMP[0..3]
      IMM[0] UINT32 {64, 4, 0, 256}
      IMM[1] UINT32 {2654435761, 15, 1, 0}
      UMAD TEMP[0].x, SV[1].xxxx, IMM[0].xxxx, SV[0].xxxx
      SHL TEMP[0].x, TEMP[0].xxxx, IMM[0].yyyy
      LOAD TEMP[1], BUFFER[0], TEMP[0].xxxx
      MOV TEMP[2].x, IMM[0].zzzz
      BGNLOOP
        USGE TEMP[3].x, TEMP[2].xxxx, IMM[0].wwww
        UIF TEMP[3].xxxx
          BRK
        ENDIF
        UMAD TEMP[1], TEMP[1], IMM[1].xxxx, TEMP[1].yzwx
        USHR TEMP[3], TEMP[1], IMM[1].yyyy
        XOR TEMP[1], TEMP[1], TEMP[3]
        UADD TEMP[2].x, TEMP[2].xxxx, IMM[1].zzzz
      ENDLOOP
      STORE BUFFER[1], TEMP[0].xxxx, TEMP[1]
      END
