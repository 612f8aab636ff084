description: An integer instruction on constants alone, which the compiler works out itself.
include: [instructions.inc.yaml, ../constant_operands.inc.yaml]
let:
  w: 32
  a_index: ${k}
  # Pairs of edge values: equal ones, and each order for both signed and unsigned numbers.
  b_index: 16 * (0, 15, 4, 11, 2, 5, 13, 1, 14, 10, 11, 10, 3, 4, 15, 15)[${k}]
  constant: "${constant_a}\n${constant_b}"
  arguments: "%a_${k} %b_${k} %c_value"
