description: A fragment program writes its stencil reference to y of STENCIL.
shaders:
  fragment:
    tgsi: |
      FRAG
      DCL SV[0], POSITION
      DCL OUT[0], STENCIL
      F2U OUT[0].y, SV[0].xxxx
      END
images:
  stencils: {format: D32_SFLOAT_S8_UINT, size: [4, 4]}
steps:
  - clear: {image: stencils, stencil: 9}
  - draw: {fragment: fragment, depth: stencils, state: {stencilTestEnable: true, front: {passOp: replace}}}
  - expect: {of: stencils, channels: s, equals: x}
