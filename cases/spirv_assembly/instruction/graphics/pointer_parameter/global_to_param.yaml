description: A function stores through two pointer parameters, called once with one variable for both and once with two.
include: graphics.inc.yaml
let:
  program: ${programs.two_parameters}
  expected: [7]
