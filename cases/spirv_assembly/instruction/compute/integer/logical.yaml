description: Instructions on Booleans, which come from comparisons and select the result.
include: integer.inc.yaml
let:
  w: 32
  a: random_bits(1) % 2 * u32(random_bits(3))
  b: random_bits(2) % 2 * u32(random_bits(4))
  c: i + 1
  definitions: "%none = OpConstantNull ${T}"
  on: "%p %q"
  second: "%q = OpIEqual ${Bool} %b %none"
  code: |
    %p = OpINotEqual ${Bool} %a %none
    ${second}
    %holds = ${op} ${bool_types[out_n]} ${on}
    %result = OpSelect ${Out} %holds %c %zero
  result: c if ${holds} else 0
params:
  instruction:
    and: {op: OpLogicalAnd, holds: a and not b}
    or: {op: OpLogicalOr, holds: a or not b}
    not: {op: OpLogicalNot, on: "%p", second: "", holds: not a}
    equal: {op: OpLogicalEqual, holds: (a > 0) == (b == 0)}
    notequal: {op: OpLogicalNotEqual, holds: (a > 0) != (b == 0)}
    any: &reduce {op: OpAny, on: "%p", second: "", c_n: 1, out_n: 1, holds: "any(a[${n} * i + j] for j in range(${n}))"}
    all: {<<: *reduce, op: OpAll, holds: "all(a[${n} * i + j] for j in range(${n}))"}
  n: [1, 2, 3, 4]
exclude:
  - {instruction: [any, all], n: 1}
