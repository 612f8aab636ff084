description: OpPtrAccessChain steps by the size of elements other than words.
include: ../row.inc.yaml
params:
  memory: [storage, workgroup]
  t: [u8, f16, f64]
let:
  capabilities: OpCapability VariablePointers
  code: |
    %start = OpSelect %to_item %p %e0 %e1 ; under test
    %shifted = OpISub %i32 %p_bit %k1
    %step = OpIAdd %i32 %j %shifted
    %pointer = OpPtrAccessChain %to_item %start %step ; under test
    %x = OpLoad %${t} %pointer
    OpStore %pointer %c
  x: ${initial}[${j}]
  final: c if ${e} == ${j} else ${old}
