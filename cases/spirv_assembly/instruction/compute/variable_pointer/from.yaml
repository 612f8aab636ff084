description: Variable pointers from every instruction that can make one.
include: ../origins.inc.yaml
params:
  memory: [storage, workgroup]
exclude:
  - {use: atomic, origin: [swapped_in_loop, step_over_rows, function_variable, private_variable, null_not_taken]}
let:
  needed: {storage: VariablePointersStorageBuffer, workgroup: VariablePointers}
  capabilities: OpCapability ${needed[memory]}
