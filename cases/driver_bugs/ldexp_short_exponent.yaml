description: The exponent of Ldexp may be an integer of any width.
include: one_word.inc.yaml
let:
  header: OpCapability Int16
  definitions: |
    %f32 = OpTypeFloat 32
    %i16 = OpTypeInt 16 1
    %three = OpConstant %f32 3
  code: |
    %exponent = OpSConvert %i16 %before
    %scaled = OpExtInst %f32 %glsl Ldexp %three %exponent  ; under test
    %after = OpConvertFToU %u32 %scaled
  before: 4
  after: 48
