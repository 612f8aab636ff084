description: Prefix sums within blocks of 128, through shared memory.
include: race.inc.yaml
let: {type: u32, count: 128 * 2048, groups: [2048]}
buffers:
  source: {type: u32, count: "${count}", init: random_bits(1) % 1000}
shaders:
  glsl:
    glsl: |
      #version 450
      layout(local_size_x = 128) in;
      layout(binding = 0) buffer Source { uint source[]; };
      layout(binding = 1) buffer Result { uint sums[]; };
      shared uint partial[128];
      void main() {
        uint me = gl_LocalInvocationID.x, sum = source[gl_GlobalInvocationID.x];
        for (uint reach = 1; reach < 128; reach <<= 1) {
          partial[me] = sum;
          barrier();
          if (me >= reach) sum += partial[me - reach];
          barrier();
        }
        sums[gl_GlobalInvocationID.x] = sum;
      }
  tgsi:
    memory: {local: 512}
    tgsi: |
      COMP
      PROPERTY CS_FIXED_BLOCK_WIDTH 128
      DCL SV[0], THREAD_ID
      DCL SV[1], BLOCK_ID
      DCL BUFFER[0..1]
      DCL MEMORY[0], SHARED
      DCL TEMP[0..3]
      IMM[0] UINT32 {128, 2, 1, 0}
      UMAD TEMP[0].x, SV[1].xxxx, IMM[0].xxxx, SV[0].xxxx
      MOV TEMP[0].y, SV[0].xxxx
      SHL TEMP[0].xy, TEMP[0], IMM[0].yyyy
      LOAD TEMP[1].x, BUFFER[0], TEMP[0].xxxx
      MOV TEMP[2].x, IMM[0].zzzz
      BGNLOOP
        USGE TEMP[3].x, TEMP[2].xxxx, IMM[0].xxxx
        UIF TEMP[3].xxxx
          BRK
        ENDIF
        STORE MEMORY[0].x, TEMP[0].yyyy, TEMP[1].xxxx
        BARRIER
        USGE TEMP[3].x, SV[0].xxxx, TEMP[2].xxxx
        UIF TEMP[3].xxxx
          UADD TEMP[3].x, SV[0].xxxx, -TEMP[2].xxxx
          SHL TEMP[3].x, TEMP[3].xxxx, IMM[0].yyyy
          LOAD TEMP[3].x, MEMORY[0], TEMP[3].xxxx
          UADD TEMP[1].x, TEMP[1].xxxx, TEMP[3].xxxx
        ENDIF
        BARRIER
        SHL TEMP[2].x, TEMP[2].xxxx, IMM[0].zzzz
      ENDLOOP
      STORE BUFFER[1].x, TEMP[0].xxxx, TEMP[1].xxxx
      END
