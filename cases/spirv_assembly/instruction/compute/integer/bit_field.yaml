description: Bit fields at every offset and of every length, the empty and the whole word among them.
include: bit_field.inc.yaml
let: {count: 1152, b: i % 33, c: i // 33 % (33 - b)}
params:
  form:
    u32: {}
    u32x4: {n: 4}
    i32: {scalar: i32}
    i32x3: {scalar: i32, n: 3}
