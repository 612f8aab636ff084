# `b` is a field's offset and `c` its length.
include: integer.inc.yaml
let:
  w: 32
  b_n: 1
  c_n: 1
  a: ${scalar}(random_bits(1))
  offset: b[i // ${n}]
  length: c[i // ${n}]
  mask: ((1 << ${length}) - 1)
  field: (${ua} >> ${offset} & ${mask})
params:
  instruction:
    uextract: {op: OpBitFieldUExtract, on: "%a %b %c", result: "${field}"}
    sextract:
      op: OpBitFieldSExtract
      on: "%a %b %c"
      result: ${field} - (2 * ${field} & ${mask} + 1)
    insert:
      code: |
        %inverse = OpNot ${T} %a
        %reversed = OpBitReverse ${T} %inverse
        %result = OpBitFieldInsert ${T} %a %reversed %b %c
      result: a & ~(${mask} << ${offset}) | (bit_reverse(u32, ~a) & ${mask}) << ${offset}
