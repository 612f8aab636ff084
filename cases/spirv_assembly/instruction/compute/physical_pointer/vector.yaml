description: The row is read and written as a vector that is aligned only as its components are.
include: [../row.inc.yaml, physical.inc.yaml]
params:
  scalar: [f32, u8, u64]
requires: [scalarBlockLayout]
let:
  own_definitions: |
    %vec3 = OpTypeVector ${T} 3
    %ptr_vec3 = OpTypePointer PhysicalStorageBuffer %vec3
  code: |
    %pointer = OpBitcast %ptr_vec3 %row ; under test
    %vector = OpLoad %vec3 %pointer ${aligned}
    %x = OpVectorExtractDynamic ${T} %vector %j
    %turned = OpVectorShuffle %vec3 %vector %vector 1 2 0 ; under test
    OpStore %pointer %turned ${aligned}
  x: ${initial}[${j}]
  final: (b, 7, a)[${e}]
