description: Under SignedZeroInfNanPreserve, -0 plus the constant +0 is +0.
include: one_word.inc.yaml
let:
  header: |
    OpCapability SignedZeroInfNanPreserve
    OpExtension "SPV_KHR_float_controls"
  modes: |
    OpExecutionMode %main SignedZeroInfNanPreserve 32
    OpDecorate %sum NoContraction
  definitions: |
    %f32 = OpTypeFloat 32
    %plus_zero = OpConstant %f32 0
  code: |
    %minus_zero = OpBitcast %f32 %before
    %sum = OpFAdd %f32 %minus_zero %plus_zero  ; under test
    %after = OpBitcast %u32 %sum
  before: 0x80000000
  after: 0
