description: The first operand and the result have a signed type, and the second an unsigned one.
include: instructions.inc.yaml
let: {w: 32, n: 2, a_scalar: i32, c_scalar: i32, out_scalar: i32}
exclude:
  - {instruction.signedness: unsigned}
