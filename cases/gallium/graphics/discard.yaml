description: Fragments in the two left columns or the top row are discarded, and leave the picture as it was.
include: picture.inc.yaml
params:
  op:
    kill_if: "KILL_IF TEMP[0].xxxy"
    kill: "UIF TEMP[1].xxxx KILL ENDIF"
    kill_in_subroutine: "UIF TEMP[1].xxxx CAL :0 ENDIF"
    demote: "UIF TEMP[1].xxxx DEMOTE ENDIF"
shaders:
  fragment:
    tgsi: |
      FRAG
      DCL SV[0], POSITION
      DCL OUT[0], COLOR
      DCL TEMP[0..1]
      IMM FLT32 {2, 1, 0, 0}
      0: BGNSUB
      1:   KILL
      2: ENDSUB
      3: MOV OUT[0], IMM[0].yyyy
      ADD TEMP[0].xy, SV[0], -IMM[0]
      FSLT TEMP[1].xy, TEMP[0], IMM[0].zzzz
      OR TEMP[1].x, TEMP[1].xxxx, TEMP[1].yyyy
      ${op}
      END
steps:
  - draw: {fragment: {shader: fragment, entry: 3}, color: picture}
  - expect: {of: picture, equals: -9 if x < 2 or y < 1 else 1}
