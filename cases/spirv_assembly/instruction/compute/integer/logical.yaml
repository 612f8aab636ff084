description: Instructions on Booleans, which come from comparisons and select the result.
include: integer.inc.yaml
let:
  w: 32
  a: random_bits(1) % 2 * (i + 1)
  b: random_bits(2) % 2 * (i + 1)
  c: i + 1
  definitions: "%none = OpConstantNull ${T}"
  on: "%p %q"
  code: |
    %p = OpINotEqual ${B} %a %none
    %q = OpINotEqual ${B} %b %none
    %holds = ${op} %bool${shapes[out_n].suffix} ${on}
    %result = OpSelect ${R} %holds %c %zero
  result: c if ${holds} else 0
params:
  instruction:
    and: {op: OpLogicalAnd, holds: a and b}
    or: {op: OpLogicalOr, holds: a or b}
    not: {op: OpLogicalNot, on: "%p", holds: not a}
    equal: {op: OpLogicalEqual, holds: (a > 0) == (b > 0)}
    notequal: {op: OpLogicalNotEqual, holds: (a > 0) != (b > 0)}
    any: &reduce {op: OpAny, on: "%p", c_n: 1, out_n: 1, holds: "any(a[${n} * i + j] for j in range(${n}))"}
    all: {<<: *reduce, op: OpAll, holds: "all(a[${n} * i + j] for j in range(${n}))"}
  n: [1, 2, 3, 4]
exclude:
  - {instruction: [any, all], n: 1}
