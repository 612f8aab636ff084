description: >-
  Trunc of a double is a whole number, so twice that is even. That holds too on a driver that computes doubles
  no more precisely than floats, since every float of this size is even.
include: one_word.inc.yaml
let:
  header: OpCapability Float64
  modes: |
    OpDecorate %halved NoContraction
    OpDecorate %doubled NoContraction
  definitions: |
    %f64 = OpTypeFloat 64
    %half = OpConstant %f64 0.5
    %one = OpConstant %u32 1
    %device = OpConstant %u32 1
  code: |
    %varying = OpAtomicExchange %u32 %word %device %zero %zero  ; or a compiler knows it for uniform
    %odd = OpConvertUToF %f64 %varying
    %halved = OpFMul %f64 %odd %half
    %whole = OpExtInst %f64 %glsl Trunc %halved  ; under test
    %doubled = OpFAdd %f64 %whole %whole
    %integer = OpConvertFToU %u32 %doubled
    %after = OpBitwiseAnd %u32 %integer %one
  before: 100000003
  after: 0
