description: A value that is loaded in a loop and used after it, without a phi, is that of the invocation's own last turn.
include: ../kernel.inc.yaml
let:
  body: |
    OpBranch %loop
    %loop = OpLabel
    %k = OpPhi %u32 %u32_0 %entry %next %loop
    %x = OpLoad %u32 %c_at ; under test
    %next = OpIAdd %u32 %k %u32_1
    %more = OpULessThan %bool %k %coin0_bit
    OpLoopMerge %done %loop None
    OpBranchConditional %more %loop %done
    %done = OpLabel
    OpStore %out0 %x
  expected: c
