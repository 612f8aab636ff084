# Floats of `w` bits under Vulkan's default rules, from "Precision and Operation of SPIR-V Instructions":
# no operand is NaN, infinite or subnormal, either zero will do, a subnormal result may be flushed, and a
# result that may overflow is not compared. An operation gives the exact `result` and the `error` allowed.
include: ../elementwise.inc.yaml
let:
  scalar: f${w}
  error: 0
  valid: true
  formats:
    f16: {u: 0x1p-10, tiny: 0x1p-14, huge: 65504, exponent: 14, coarse: f16, sin: 0x1p-7, log: 0x1p-7, atan: 5, exp: 1}
    f32: {u: 0x1p-23, tiny: 0x1p-126, huge: 0x1.fffffep127, exponent: 126, coarse: f32, sin: 0x1p-11, log: 0x1p-21, atan: 4096, exp: 3}
    f64: {u: 0x1p-52, tiny: 0x1p-1022, huge: 0x1.fffffffffffffp1023, exponent: 1022, coarse: f32}
  # What is not correctly rounded need be no better in double precision than in single.
  coarse: ${formats[scalar].coarse}
  precision: ${out_scalar}
  domain: ${scalar}
  u: ${formats[precision].u}  # the most that one ULP is, relative to the value
  tiny: ${formats[precision].tiny}
  huge: ${formats[precision].huge}
  ulp: ulp(${precision}, ${result})
  # Correctly rounded, in either direction. The bounds are themselves rounded to nearest.
  rounded: (0.500001 * ${ulp} if ${inexact} else 0)
  inexact: ${out_scalar}(${result}) != (${result}) or ${lost}
  lost: false  # whether the 64-bit arithmetic of `result` has rounded already
  sum_lost: (a + b) - a != b or (a + b) - b != a
  difference_lost: a - (a - b) != b or (a - b) + b != a
  product_lost: ${w} == 64

  # Operands: of any size; from 1/8 to 8 in size, or 0; and from 0 to 1.
  raw_a: operand(${domain}, 0, ${a_index})
  raw_b: operand(${domain}, 1, ${b_index})
  normal: ${formats[domain].tiny}
  any_a: (${raw_a} if ${raw_a} == 0 or ${normal} <= abs(${raw_a}) < inf else ${domain}(${tame_a}))
  any_b: (${raw_b} if ${raw_b} == 0 or ${normal} <= abs(${raw_b}) < inf else ${domain}(${tame_b}))
  simple: (0, 1, -1, 2, -2, 0.5, -0.5, 1.5, -2.5, 3, 0.25, -0.75, 4, -7, 0.125, 3.5)
  tame_a: (${simple}[${a_index} % 16] if ${a_index} < 256 else (1, -1)[${a_index} % 2] * 8 ** (2 * random(1, ${a_index}) - 1))
  tame_b: (${simple}[${b_index} // 16] if ${b_index} < 256 else (1, -1)[${b_index} // 2 % 2] * 8 ** (2 * random(2, ${b_index}) - 1))
  tame_c: (1, -1)[i // 4 % 2] * 8 ** (2 * random(3) - 1)
  unit: ((0, 1, 0.5, 0.25, 0.75)[i // 7 % 5] if i % 7 == 0 else 0.001 + 0.999 * random(4))

  low: (${result}) - (${error})
  high: (${result}) + (${error})
  compared: (${valid}) and abs(${result}) + (${error}) <= ${huge}
  checks:
    - expect: {of: out, at_least: "0 if 0 < ${low} < ${tiny} else ${low}", where: "${compared}"}
    - expect: {of: out, at_most: "0 if 0 > ${high} > -${tiny} else ${high}", where: "${compared}"}

  widths: {16: {w: 16}, 32: {w: 32}, 64: {w: 64}}
  compare: |
    %holds = ${op} ${B} ${on}
    %result = OpSelect ${R} %holds %c %zero
