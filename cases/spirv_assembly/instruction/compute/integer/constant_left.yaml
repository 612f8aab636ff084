description: An integer instruction that does not commute, with a constant first operand.
include: [instructions.inc.yaml, ../constant_operands.inc.yaml]
let:
  w: 32
  a_index: ${k}
  b_index: ${variable_index}
  constant: ${constant_a}
  arguments: "%a_${k} %b_value %c_value"
exclude:
  - {instruction.operands: 1}
  - instruction: [iadd, imul, iaddcarry, umulextended, smulextended, and, or, xor, iequal, inotequal]
  - instruction: [umin, umax, smin, smax]
  - instruction: sdiv  # its dividend depends on the divisor
