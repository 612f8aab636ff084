description: A function stores to a Private variable and then through a parameter, which points to it in one of two calls.
include: compute.inc.yaml
let:
  program: ${programs.parameter_and_global}
  groups: 128
  expected: 2 + 5
