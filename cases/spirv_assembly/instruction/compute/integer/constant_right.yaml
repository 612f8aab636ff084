description: An integer instruction whose second operand is a constant, each of the edge values in turn.
include: [instructions.inc.yaml, ../constant_operands.inc.yaml]
let:
  a_index: ${variable_index}
  b_index: 16 * ${k}
  constant: ${constant_b}
  arguments: "%a_value %b_${k} %c_value"
params:
  width: {16: {w: 16}, 32: {w: 32}}
exclude:
  - {instruction.operands: 1}
  # The family `by_constant` has these at every width.
  - {width: 16, instruction: [imul, udiv, umod, sdiv, srem, smod, shift_left, shift_right_logical, shift_right_arithmetic]}
