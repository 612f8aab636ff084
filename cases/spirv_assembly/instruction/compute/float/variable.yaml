description: A float instruction on operands from memory.
include: instructions.inc.yaml
params:
  form:
    16: {w: 16}
    16x2: {w: 16, n: 2}
    32: {w: 32}
    32x3: {w: 32, n: 3}
    64x2: {w: 64, n: 2}
