description: A switch on a constant may have a case that falls into another, where an OpPhi joins the two ways.
include: one_word.inc.yaml
let:
  definitions: |
    %bool = OpTypeBool
    %one = OpConstant %u32 1
  code: |
    %is_set = OpINotEqual %bool %before %zero
    OpSelectionMerge %merge None
    OpSwitch %one %default 0 %never  ; under test
    %default = OpLabel
    %joined = OpPhi %bool %is_set %start %is_set %never
    %after = OpSelect %u32 %joined %one %zero
    OpBranch %merge
    %never = OpLabel
    OpBranch %default
    %merge = OpLabel
  before: 5
  after: 1
