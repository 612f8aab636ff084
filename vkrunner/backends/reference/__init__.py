"""The reference: a SPIR-V interpreter that finds undefined behaviour and knows what a driver may do.

A dispatch runs as batches of workgroups. Each invocation of a batch is a *lane*, and each instruction is a
NumPy operation over the lanes that execute it together.

- `loader` reads a module's types and constants, `variables` gives its variables their places, and `segments`
  cuts its functions into straight runs of instructions. A segment is compiled when it is first reached: each
  of its instructions finds its row in `instructions/`, and the row returns a function that executes it.
- `scheduler` runs segments in the order of the module's constructs, so lanes that part at a branch meet
  again at its merge.
- A value that is not simply its data is `Marked` (see `values`): undefined, the driver's choice, or only
  bounded. Marks follow values through instructions and `memory`. An undefined value is a fault once it
  reaches a resource, a branch or an address.
- `races` observes every access to shared memory, and asks `fences` whether two are ordered.
- Bounds (`intervals`) and choices are worked out only if the `Behaviour` asks for them.
"""
