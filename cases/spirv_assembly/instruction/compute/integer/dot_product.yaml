description: Integer dot products. The saturating ones add an accumulator near the ends of its range.
include: integer.inc.yaml
let:
  capabilities: |
    OpCapability DotProduct
    OpCapability ${input}
  extensions: OpExtension "SPV_KHR_integer_dot_product"
  out_scalar: u${out_w}
  other_scalar: ${out_scalar}
  c_scalar: ${out_scalar}
  out_n: 1
  c_n: 1
  c: operand(${c_scalar}, 1)
  packing: ""
  on: "%a %b ${packing}"
  lanes: ${n}
  # Only the last addition saturates; an overflow before it is undefined, so the factors leave room.
  room: {a: 0, b: 0}
  a: ${scalar}(${a_sign}${w}(operand(${scalar}, 0, i // 3)) >> ${room.a})
  b: ${scalar}(${b_sign}${w}(operand(${scalar}, 1, i // 3 * 7 % 512)) >> ${room.b})
  a_part: a[${n} * i + j]
  b_part: b[${n} * i + j]
  dot: sum(${a_sign}${part_w}(${a_part}) * ${b_sign}${part_w}(${b_part}) for j in range(${lanes}))
  part_w: ${w}
  result: ${dot}
  signed_sum: clamp(${dot} + i${out_w}(c), -2 ** (${out_w} - 1), 2 ** (${out_w} - 1) - 1)
params:
  instruction:
    sdot: {op: OpSDot, a_sign: i, b_sign: i}
    udot: {op: OpUDot, a_sign: u, b_sign: u}
    sudot: {op: OpSUDot, a_sign: i, b_sign: u}
    sdot_sat: &saturating
      {op: OpSDotAccSat, a_sign: i, b_sign: i, on: "%a %b %c ${packing}", room: "${spare}", result: "${signed_sum}"}
    udot_sat: {<<: *saturating, op: OpUDotAccSat, a_sign: u, b_sign: u, result: "min(${dot} + c, 2 ** ${out_w} - 1)"}
    sudot_sat: {<<: *saturating, op: OpSUDotAccSat, b_sign: u}
  form:
    packed:
      w: 32
      out_w: 32
      spare: {a: 0, b: 0}
      input: DotProductInput4x8BitPacked
      packing: PackedVectorFormat4x8Bit
      lanes: 4
      part_w: 8
      a_part: a >> 8 * j
      b_part: b >> 8 * j
    8x4: {w: 8, n: 4, out_w: 32, spare: {a: 0, b: 0}, input: DotProductInput4x8Bit}
    16x2: {w: 16, n: 2, out_w: 32, spare: {a: 2, b: 0}, input: DotProductInputAll}
    32x3: {w: 32, n: 3, out_w: 32, spare: {a: 17, b: 17}, input: DotProductInputAll}
    32x4_to_64: {w: 32, n: 4, out_w: 64, spare: {a: 3, b: 0}, input: DotProductInputAll}
