description: COLOR[n] goes to attachment n. With FS_COLOR0_WRITES_ALL_CBUFS, COLOR[0] goes to all of them.
include: picture.inc.yaml
params:
  colors:
    separate: {code: "DCL OUT[0], COLOR[1] MOV OUT[0], -IMM[0]", second: -(c + 1)}
    broadcast: {code: PROPERTY FS_COLOR0_WRITES_ALL_CBUFS 1, second: c + 1}
shaders:
  fragment:
    tgsi: |
      FRAG
      DCL OUT[1], COLOR[0]
      IMM FLT32 {1, 2, 3, 4}
      ${code}
      MOV OUT[1], IMM[0]
      END
images:
  other: {format: R16G16B16A16_SFLOAT, size: [4, 4]}
steps:
  - draw: {fragment: fragment, color: [picture, other]}
  - expect: {of: picture, equals: c + 1}
  - expect: {of: other, equals: "${second}"}
