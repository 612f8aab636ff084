description: A float instruction on constants, which the compiler works out itself.
include: [instructions.inc.yaml, ../constant_operands.inc.yaml]
let:
  w: 32
  a_index: ${k}
  b_index: 16 * ((5 * ${k} + 4) % 16)
  near_halves: >-
    (0, 0.5, -0.5, 1.5, -1.5, 2.5, -2.5, 0.75, -0.25, 0.5 - ${epsilon} / 4, 1 / ${epsilon} + 1, -1 / ${epsilon} - 1,
    0.5 / ${epsilon} + 0.5, ${greatest}, -${least_normal}, -7)[${k}]
  constant: "${constant_a}\n${constant_b}"
  arguments: "%a_${k} %b_${k} %c_value"
