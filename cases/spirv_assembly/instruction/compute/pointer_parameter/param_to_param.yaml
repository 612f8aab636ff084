description: A function stores through two pointer parameters, called once with one variable for both and once with two.
include: compute.inc.yaml
let:
  program: ${programs.two_parameters}
  groups: 128
  expected: 2 + 5
