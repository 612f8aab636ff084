description: Atomics work on workgroup memory, also in a module that declares VariablePointers.
include: one_word.inc.yaml
params:
  result:
    unused: {addend: "%zero", after: 14}
    used: {addend: "%old", after: 21}
let:
  header: OpCapability VariablePointers
  definitions: |
    %workgroup = OpConstant %u32 2
    %shared_pointer = OpTypePointer Workgroup %u32
    %shared = OpVariable %shared_pointer Workgroup
  code: |
    OpStore %shared %before
    %old = OpAtomicIAdd %u32 %shared %workgroup %zero %before  ; under test
    %new = OpLoad %u32 %shared
    %after = OpIAdd %u32 %new ${addend}
  before: 7
