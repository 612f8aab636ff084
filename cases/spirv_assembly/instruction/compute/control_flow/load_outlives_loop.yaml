description: A value that is loaded in a loop and used after it, without a phi, is that of the invocation's own last turn.
include: ../kernel.inc.yaml
let:
  body: |
    OpBranch %loop
    %loop = OpLabel
    %k = OpPhi %u32 %k0 %entry %next %loop
    %x = OpLoad %u32 %c_at ; under test
    %next = OpIAdd %u32 %k %k1
    %more = OpULessThan %bool %k %p_bit
    OpLoopMerge %done %loop None
    OpBranchConditional %more %loop %done
    %done = OpLabel
    OpStore %out0 %x
  expected: c
