description: A float instruction whose second operand is a constant.
include: [instructions.inc.yaml, ../constant_operands.inc.yaml]
let:
  w: 32
  a_index: ${variable_index}
  b_index: 16 * ${k}
  constant: ${constant_b}
  arguments: "%a_value %b_${k} %c_value"
exclude:
  - {instruction.operands: 1}
