description: The least 16-bit integer is its own negative, so -a < -b is not the same as a > b.
include: one_word.inc.yaml
let:
  header: OpCapability Int16
  definitions: |
    %bool = OpTypeBool
    %i16 = OpTypeInt 16 1
    %one = OpConstant %u32 1
    %sixteen = OpConstant %u32 16
  code: |
    %high = OpShiftRightLogical %u32 %before %sixteen
    %a = OpSConvert %i16 %before
    %b = OpSConvert %i16 %high
    %minus_a = OpSNegate %i16 %a
    %minus_b = OpSNegate %i16 %b
    %less = OpSLessThan %bool %minus_a %minus_b  ; under test
    %after = OpSelect %u32 %less %one %zero
  before: 0x00018000
  after: 1
