description: With maintenance8, OpSRem takes the sign of the dividend and OpSMod that of the divisor.
include: [integer.inc.yaml, ../constant_operands.inc.yaml]
requires: [maintenance8]
let:
  a: ${any_a} + (${any_a} == ${sign_bit} and ${sb} == -1)
  a_index: ${variable_index}
  b: ${scalar}((1, -1, 2, -2, 3, -3, 7, -7, 8, -8, 10, -100, ${sign_bit} // 2, ${sign_bit} - 1, ${sign_bit} + 1, ${sign_bit})[${k}])
  constant: ${constant_b}
params:
  instruction:
    srem: {op: OpSRem, result: "rem(${sa}, ${sb})"}
    smod: {op: OpSMod, result: "${sa} % ${sb}"}
  divisor:
    variable: {arguments: "%a_value %b_value %c_value"}
    constant: {arguments: "%a_value %b_${k} %c_value"}
  width: ${widths}
