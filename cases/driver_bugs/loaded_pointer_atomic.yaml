description: An atomic may go through a pointer that was kept in a variable.
include: one_word.inc.yaml
let:
  header: OpCapability VariablePointersStorageBuffer
  definitions: |
    %one = OpConstant %u32 1
    %holder_pointer = OpTypePointer Private %word_pointer
    %holder = OpVariable %holder_pointer Private
  code: |
    OpStore %holder %word
    %loaded = OpLoad %word_pointer %holder
    %old = OpAtomicIAdd %u32 %loaded %one %zero %one  ; under test
    %after = OpIAdd %u32 %old %old
  before: 3
  after: 6
