description: A function stores to a Private variable and then through a parameter, which points to it in one of two calls.
include: graphics.inc.yaml
let:
  program: ${programs.parameter_and_global}
  expected: [7]
