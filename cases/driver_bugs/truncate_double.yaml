description: Trunc drops the fraction of a double that is too large for a float to have one.
include: one_word.inc.yaml
let:
  header: OpCapability Float64
  modes: |
    OpDecorate %halved NoContraction
    OpDecorate %doubled NoContraction
  definitions: |
    %f64 = OpTypeFloat 64
    %half = OpConstant %f64 0.5
    %device = OpConstant %u32 1
  code: |
    %varying = OpAtomicExchange %u32 %word %device %zero %zero  ; or a compiler knows it for uniform
    %odd = OpConvertUToF %f64 %varying
    %halved = OpFMul %f64 %odd %half
    %whole = OpExtInst %f64 %glsl Trunc %halved  ; under test
    %doubled = OpFAdd %f64 %whole %whole
    %after = OpConvertFToU %u32 %doubled
  before: 100000003
  after: 100000002
