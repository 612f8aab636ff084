description: SMin reads its operands as signed, also where they are constants of an unsigned type.
include: one_word.inc.yaml
let:
  definitions: |
    %minus_one = OpConstant %u32 0xffffffff
    %one = OpConstant %u32 1
  code: |
    %after = OpExtInst %u32 %glsl SMin %minus_one %one  ; under test
  before: 7
  after: 0xffffffff
