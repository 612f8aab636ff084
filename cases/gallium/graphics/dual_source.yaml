description: Where a blend factor names the second source, that is COLOR[1].
shaders:
  fragment:
    tgsi: |
      FRAG
      DCL OUT[0], COLOR[0]
      DCL OUT[1], COLOR[1]
      IMM FLT32 {1, 0.5, 0.5, 1}
      IMM FLT32 {0.2, 0.8, 0, 0.6}
      MOV OUT[0], IMM[0]
      MOV OUT[1], IMM[1]
      END
images:
  blended: {format: R8G8B8A8_UNORM, size: [2, 2], init: 0}
steps:
  - draw:
      fragment: fragment
      color: blended
      state: {blendEnable: true, srcColorBlendFactor: src1_color, srcAlphaBlendFactor: src1_alpha}
  - expect: {of: blended, equals: "(0.2, 0.4, 0, 0.6)[c]", ulp: 2}
