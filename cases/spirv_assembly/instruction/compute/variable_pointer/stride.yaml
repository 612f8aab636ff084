description: OpPtrAccessChain steps by the size of elements other than words.
include: ../row.inc.yaml
params:
  memory: [storage, workgroup]
  scalar: [u8, f16, f64]
let:
  capabilities: OpCapability VariablePointers
  code: |
    %start = OpSelect %ptr_item %coin0 %e0 %e1 ; under test
    %shifted = OpISub %i32 %coin0_bit %u32_1
    %step = OpIAdd %i32 %j %shifted
    %pointer = OpPtrAccessChain %ptr_item %start %step ; under test
    %x = OpLoad ${T} %pointer
    OpStore %pointer %c
  x: ${initial}[${j}]
  final: c if ${e} == ${j} else ${old}
