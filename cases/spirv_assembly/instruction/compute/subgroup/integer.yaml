description: Reductions and scans of integers.
include: arithmetic.inc.yaml
params:
  op:
    add: {instruction: IAdd}
    multiply: {instruction: IMul, identity: 1, c_values: "${scalar}(random_bits(2) | 1)"}
    and: {instruction: BitwiseAnd, identity: "${ones}", c_values: "${ones} ^ ${one_bit}"}
    or: {instruction: BitwiseOr, c_values: "${one_bit}"}
    xor: {instruction: BitwiseXor}
    umin: {instruction: UMin, identity: "${ones}", better: OpULessThan, combine: "${keep_better}"}
    umax: {instruction: UMax, better: OpUGreaterThan, combine: "${keep_better}"}
    smin: {instruction: SMin, identity: "${ones // 2}", better: OpSLessThan, combine: "${keep_better}"}
    smax: {instruction: SMax, identity: "${ones // 2 + 1}", better: OpSGreaterThan, combine: "${keep_better}"}
  scan: ${scans}
  scalar: [u32, u8, u16, u64]
  crowd: ${crowds}
exclude:
  - {crowd: all, op: [multiply, and, or, xor, umin, umax, smax]}
  - {crowd: all, scalar: [u8, u16, u64]}
  - {scalar: [u8, u16, u64], scan: [reduce, inclusive, clustered]}
  - {scalar: [u8, u16, u64], op: [or, xor, umax]}
  - {scalar: u16, op: [add, multiply, and]}
  - {scan: inclusive, op: [and, or, umin, smax]}
  - {scan: clustered, op: [multiply, and, xor, umax, smin]}
let:
  ones: ${(1 << 8 * type.bytes) - 1}
  one_bit: (1 << random_bits(2) % ${8 * type.bytes})
