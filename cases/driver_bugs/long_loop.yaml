description: A loop runs until its condition ends it, however long that takes.
include: one_word.inc.yaml
let:
  definitions: |
    %bool = OpTypeBool
    %one = OpConstant %u32 1
  code: |
    OpBranch %loop
    %loop = OpLabel
    %done = OpPhi %u32 %zero %start %counted %loop
    %counted = OpIAdd %u32 %done %one
    %again = OpULessThan %bool %counted %before
    OpLoopMerge %end %loop None
    OpBranchConditional %again %loop %end  ; under test
    %end = OpLabel
    %after = OpIAdd %u32 %counted %one
  before: 70000
  after: 70001
