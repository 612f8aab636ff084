description: Division, multiplication and shifts by constants, which compilers turn into other instructions.
include: [integer.inc.yaml, ../constant_operands.inc.yaml]
let:
  b: ${scalar}((${values})[${k}])
  seeded: operand(${scalar}, 0, ${variable_index})
  # A wrong reciprocal shows at the largest multiples of the divisor, and just below them.
  near_multiple: (${limit} // abs(${divisor}) - i % 128 // 4 % 8) * abs(${divisor}) - i % 2
  dividend: (${seeded} if i % 128 < 96 else (${near_multiple}) * (1, ${sign})[i // 2 % 2])
  constant: ${constant_b}
  arguments: "%a_value %b_${k} %c_value"
  small: 3, 5, 6, 7, 9, 10, 11, 12, 13, 14, 19, 25, 28, 60, 100, 127
  large: >-
    4, 8, ${sign_bit} // 2, ${sign_bit} // 2 + 1, ${sign_bit} // 2 - 1, ${sign_bit} // 3, ${sign_bit} // 7 * 6, ${sign_bit} - 3,
    -2, -3, -4, -7, -10, -${sign_bit} // 2, -${sign_bit} + 1, -${sign_bit}
  counts: 0, 1, 2, 3, 4, 5, 7, ${w} // 4, ${w} // 2 - 1, ${w} // 2, ${w} // 2 + 1, ${w} * 3 // 4, ${w} - 8, ${w} - 3, ${w} - 2, ${w} - 1
  limit: (${sign_bit} - 1)
  divisor: ${sb}
  sign: -1
  a: ${scalar}(${dividend})
params:
  instruction:
    udiv: &unsigned {op: OpUDiv, result: a // b, limit: "(2 * ${sign_bit} - 1)", divisor: b, sign: 1}
    umod: {<<: *unsigned, op: OpUMod, result: a % b}
    sdiv: {op: OpSDiv, result: "div(${sa}, ${sb})"}
    srem: &remainder {op: OpSRem, a: "${dividend} % ${sign_bit}", result: a % b}
    smod: {<<: *remainder, op: OpSMod}
    imul: {op: OpIMul, a: "${seeded}", result: a * b}
    shift_left: &shift {op: OpShiftLeftLogical, a: "${seeded}", result: a << b, by: counts}
    shift_right_logical: {<<: *shift, op: OpShiftRightLogical, result: a >> b}
    shift_right_arithmetic: {<<: *shift, op: OpShiftRightArithmetic, result: "${sa} >> b"}
  values: {small: "${small}", large: "${large}", counts: "${counts}"}
  width: ${widths}
exclude:
  - {instruction.by: counts, values: [small, large]}
  - {instruction: [udiv, umod, sdiv, srem, smod, imul], values: counts}
  - {instruction: [srem, smod], values: large}
