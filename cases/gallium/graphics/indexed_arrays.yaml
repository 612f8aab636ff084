description: >
  A loop writes 0, 10, 20 and 30 to an array of outputs. Each column of pixels reads the input of its own
  number.
include: picture.inc.yaml
params:
  array:
    named: {declared: ", ARRAY(1)", id: (1)}
    unnamed: {declared: "", id: ""}
shaders:
  vertex:
    tgsi: |
      VERT
      DCL IN[0]
      DCL OUT[0], POSITION
      DCL OUT[1..4]${declared}, GENERIC[2]
      DCL TEMP[0..1]
      DCL ADDR[0]
      IMM FLT32 {1, 4, 10, 0}
      MOV OUT[0], IN[0]
      MOV TEMP[0].x, IMM[0].wwww
      BGNLOOP
        ARL ADDR[0].x, TEMP[0]
        MUL OUT[ADDR[0].x+1]${id}, TEMP[0].xxxx, IMM[0].zzzz
        ADD TEMP[0].x, TEMP[0], IMM[0]
        SGE TEMP[1].x, TEMP[0], IMM[0].yyyy
        IF TEMP[1].xxxx
          BRK
        ENDIF
      ENDLOOP
      END
  fragment:
    tgsi: |
      FRAG
      DCL IN[0], POSITION, LINEAR
      DCL IN[1..4]${declared}, GENERIC[2], PERSPECTIVE
      DCL OUT[0], COLOR
      DCL ADDR[0]
      ARL ADDR[0].x, IN[0]
      MOV OUT[0], IN[ADDR[0].x+1]${id}
      END
steps:
  - draw: {vertex: vertex, fragment: fragment, color: picture}
  - expect: {of: picture, equals: 10 * x, abs: 0.001}
