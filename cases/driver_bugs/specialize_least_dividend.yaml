description: As a specialization constant too, the least integer may be divided by anything but 0 and -1.
include: one_word.inc.yaml
let:
  modes: OpDecorate %least SpecId 0
  definitions: |
    %least = OpSpecConstant %u32 0x80000000
    %two = OpConstant %u32 2
    %after = OpSpecConstantOp %u32 SDiv %least %two  ; under test
  code: ""
  before: 7
  after: 0xc0000000
