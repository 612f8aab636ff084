description: Atomics on floats, contended. The values are small integers, whose sums are exact in any order.
include: cells.inc.yaml
params:
  op:
    add: {instruction: OpAtomicFAddEXT, kind: Add, extension: add, stored: "data + sum(${terms})"}
    min: {instruction: OpAtomicFMinEXT, kind: MinMax, extension: min_max, stored: "min(data, min(${terms}))"}
    max: {instruction: OpAtomicFMaxEXT, kind: MinMax, extension: min_max, stored: "max(data, max(${terms}))"}
  memory: [buffer, workgroup]
let:
  scalar: f32
  count: 1024
  capabilities: |
    OpCapability AtomicFloat32${kind}EXT
    OpExtension "SPV_EXT_shader_atomic_float_${extension}"
  initial: random_bits(4) % 2001 - 1000
  c_values: random_bits(2) % 2001 - 1200
  sharing: ${home.contended}[7]
  terms: c[i + ${home.contended}[k]] for k in range(8)
  atomic: "%x = ${instruction} %f32 ${on} %c ; under test"
  check: {of: data, equals: "data if i & ${sharing} else ${stored}"}
