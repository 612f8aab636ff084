description: OpSConvert keeps the sign, so -1 widened to 64 bits is less than a positive constant.
include: one_word.inc.yaml
let:
  header: OpCapability Int64
  definitions: |
    %bool = OpTypeBool
    %u64 = OpTypeInt 64 0
    %five = OpConstant %u64 5
    %one = OpConstant %u32 1
  code: |
    %wide = OpSConvert %u64 %before  ; under test
    %less = OpSLessThan %bool %wide %five
    %after = OpSelect %u32 %less %one %zero
  before: 0xffffffff
  after: 1
