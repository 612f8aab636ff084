description: A float instruction on operands from memory.
include: instructions.inc.yaml
params:
  form:
    16x2: {w: 16, n: 2}
    32: {w: 32}
    32x3: {w: 32, n: 3}
    32_uniform: {w: 32, group_size: 1, index: WorkgroupId}
    64x2: {w: 64, n: 2}
