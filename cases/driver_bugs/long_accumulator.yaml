description: A saturating dot product adds in all 64 bits of its result. The word gets the upper half.
include: one_word.inc.yaml
params:
  sign:
    signed: {op: OpSDotAccSat, accumulator: 0x7fffffffffffffff, after: 0x7fffffff}
    unsigned: {op: OpUDotAccSat, accumulator: 0x500000000, after: 5}
let:
  header: |
    OpCapability Int64
    OpCapability DotProduct
    OpCapability DotProductInputAll
    OpExtension "SPV_KHR_integer_dot_product"
  definitions: |
    %u64 = OpTypeInt 64 0
    %pair = OpTypeVector %u32 2
    %accumulator = OpConstant %u64 ${accumulator}
  code: |
    %ones = OpCompositeConstruct %pair %before %before
    %sum = ${op} %u64 %ones %ones %accumulator  ; under test
    %halves = OpBitcast %pair %sum
    %after = OpCompositeExtract %u32 %halves 1
  before: 1
