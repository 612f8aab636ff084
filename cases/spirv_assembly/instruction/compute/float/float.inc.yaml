# Floats of `w` bits, under the default rules of Vulkan's "Precision and Operation of SPIR-V Instructions".
#
# An operation gives:
#   result   the exact value
#   error    how far from it the driver's may be; by default 0
#   valid    which values to compare; by default all
#
# Those rules let a driver ignore NaN, infinities and subnormals, so no operand is one. Either zero passes. A
# subnormal result may be flushed to zero, and a result that may overflow is not compared.
include: ../elementwise.inc.yaml
let:
  scalar: f${w}
  widths: {16: {w: 16}, 32: {w: 32}, 64: {w: 64}}
  error: 0
  valid: true

  # `epsilon` is the gap between 1 and the next float, so one ULP is at most `epsilon` times the value. The
  # errors of the functions are from Vulkan's table, which has them for 16 and 32 bits only.
  formats:
    f16:
      epsilon: 0x1p-10
      least_normal: 0x1p-14
      greatest: 65504
      max_exponent: 14
      at_most_f32: f16
      sin_error: 0x1p-7
      log_error: 0x1p-7
      atan_ulps: 5
      exp_ulps: 1
    f32:
      epsilon: 0x1p-23
      least_normal: 0x1p-126
      greatest: 0x1.fffffep127
      max_exponent: 126
      at_most_f32: f32
      sin_error: 0x1p-11
      log_error: 0x1p-21
      atan_ulps: 4096
      exp_ulps: 3
    f64:
      epsilon: 0x1p-52
      least_normal: 0x1p-1022
      greatest: 0x1.fffffffffffffp1023
      max_exponent: 1022
      at_most_f32: f32

  # Errors are measured in the type `precision`. Vulkan asks only that doubles are at least as precise as
  # floats, so an operation whose bound is a number of ULPs sets it to `at_most_f32`.
  precision: ${out_scalar}
  at_most_f32: ${formats[scalar].at_most_f32}
  epsilon: ${formats[precision].epsilon}
  least_normal: ${formats[precision].least_normal}
  greatest: ${formats[precision].greatest}
  ulp: ulp(${precision}, ${result})

  # The `error` of a correctly rounded operation, for which either neighbour of the exact value must pass.
  # An expectation's bounds are rounded to the nearest value of the type, so from an exact `result` a little
  # over half an ULP reaches both. For doubles, `result` is itself one of the two, and the other is a whole ULP away.
  rounding_error: (${ulps_to_neighbour[precision]} * ${ulp} if ${inexact} else 0)
  ulps_to_neighbour: {f16: 0.500001, f32: 0.500001, f64: 1}
  inexact: ${out_scalar}(${result}) != (${result}) or ${host_rounded}
  # Expressions are worked out in doubles. Where that has rounded `result`, the type cannot hold it either.
  host_rounded: false
  host_rounded_sum: (a + b) - a != b or (a + b) - b != a
  host_rounded_difference: a - (a - b) != b or (a - b) + b != a
  host_rounded_product: ${w} == 64

  # Operands of any size that `operand_type` holds. Moderate ones replace NaN, infinities and subnormals.
  operand_type: ${scalar}
  least_operand: ${formats[operand_type].least_normal}
  edge_a: operand(${operand_type}, 0, ${a_index})
  edge_b: operand(${operand_type}, 1, ${b_index})
  edge_a_is_usable: ${edge_a} == 0 or ${least_operand} <= abs(${edge_a}) < inf
  edge_b_is_usable: ${edge_b} == 0 or ${least_operand} <= abs(${edge_b}) < inf
  any_a: (${edge_a} if ${edge_a_is_usable} else ${operand_type}(${moderate_a}))
  any_b: (${edge_b} if ${edge_b_is_usable} else ${operand_type}(${moderate_b}))

  # Moderate operands are 0, or from 1/8 to 8 in size: every pair of 16 simple numbers, then seeded ones.
  simple: (0, 1, -1, 2, -2, 0.5, -0.5, 1.5, -2.5, 3, 0.25, -0.75, 4, -7, 0.125, 3.5)
  seeded_a: (1, -1)[${a_index} % 2] * 8 ** (2 * random(1, ${a_index}) - 1)
  seeded_b: (1, -1)[${b_index} // 2 % 2] * 8 ** (2 * random(2, ${b_index}) - 1)
  moderate_a: (${simple}[${a_index} % 16] if ${a_index} < 256 else ${seeded_a})
  moderate_b: (${simple}[${b_index} // 16] if ${b_index} < 256 else ${seeded_b})
  moderate_c: (1, -1)[i // 4 % 2] * 8 ** (2 * random(3) - 1)
  zero_to_one: ((0, 1, 0.5, 0.25, 0.75)[i // 7 % 5] if i % 7 == 0 else 0.001 + 0.999 * random(4))

  low: (${result}) - (${error})
  high: (${result}) + (${error})
  low_or_flushed: 0 if 0 < ${low} < ${least_normal} else ${low}
  high_or_flushed: 0 if 0 > ${high} > -${least_normal} else ${high}
  compared: (${valid}) and abs(${result}) + (${error}) <= ${greatest}
  checks:
    - expect: {of: out, at_least: "${low_or_flushed}", where: "${compared}"}
    - expect: {of: out, at_most: "${high_or_flushed}", where: "${compared}"}

  # The `code` of a comparison. Its result is %c where it holds, and 0 elsewhere.
  compare: |
    %holds = ${op} ${Bool} ${on}
    %result = OpSelect ${Out} %holds %c %zero
