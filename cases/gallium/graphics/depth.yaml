description: A fragment program writes its depth to z of POSITION.
shaders:
  fragment:
    tgsi: |
      FRAG
      DCL SV[0], POSITION
      DCL OUT[0], POSITION
      IMM FLT32 {0.25, 0, 0, 0}
      MUL OUT[0].z, SV[0].xxxx, IMM[0].xxxx
      END
images:
  depths: {format: D16_UNORM, size: [4, 4], init: 1}
steps:
  - draw: {fragment: fragment, depth: depths, state: {depthTestEnable: true, depthWriteEnable: true}}
  - expect: {of: depths, equals: (x + 0.5) / 4, ulp: 1}
