description: Eight invocations, near and far, update each cell in a way whose outcome is the same in any order.
include: cells.inc.yaml
params:
  op:
    add: {instruction: OpAtomicIAdd, stored: "data + sum(${terms})"}
    subtract: {instruction: OpAtomicISub, stored: "data - sum(${terms})"}
    smin:
      instruction: OpAtomicSMin
      stored: min(i32(data), min(i32(c[i + ${home.contended}[k]]) for k in range(8)))
    umax: {instruction: OpAtomicUMax, stored: "max(data, max(${terms}))"}
    or: {instruction: OpAtomicOr, c_values: "1 << random_bits(2) % 32", stored: "data | bit_or(${terms})"}
    xor: {instruction: OpAtomicXor, stored: "data ^ bit_xor(${terms})"}
    multiply_by_compare_exchange:
      atomic: |
        %start = OpAtomicLoad %u32 ${on}
        OpBranch %enter
        %enter = OpLabel
        OpBranch %retry
        %retry = OpLabel
        %assumed = OpPhi %u32 %start %enter %found %retry
        %product = OpIMul %u32 %assumed %c
        %found = OpAtomicCompareExchange %u32 ${on} %relaxed %product %assumed ; under test
        %lost = OpINotEqual %bool %found %assumed
        OpLoopMerge %won %retry None
        OpBranchConditional %lost %retry %won
        %won = OpLabel
      c_values: u32(random_bits(2) | 1)
      stored: data * prod(${terms})
  memory: [buffer, workgroup, image]
let:
  count: 1024
  sharing: ${home.contended}[7]
  terms: c[i + ${home.contended}[k]] for k in range(8)
  atomic: "%x = ${instruction} %u32 ${on} %c ; under test"
  check: {of: "${home.cells}", equals: "final[i]"}
buffers:
  final: {type: u32, count: "${count}", init: "data if i & ${sharing} else u32(${stored})"}
