description: An integer instruction on operands from memory.
include: instructions.inc.yaml
params:
  form:
    8x4: {w: 8, n: 4}
    16x2: {w: 16, n: 2}
    32: {w: 32}
    32x3: {w: 32, n: 3}
    64: {w: 64}
    # Compilers have other code, and GPUs other units, for values that are the same in all invocations.
    32_uniform: {w: 32, group_size: 1, index: WorkgroupId}
    64_uniform: {w: 64, group_size: 1, index: WorkgroupId}
exclude:
  - {instruction.only: 32, form: [8x4, 16x2, 64, 64_uniform]}
