description: Functions store through pointers to a sized and to a runtime array of a storage buffer.
include: compute.inc.yaml
requires: [variablePointersStorageBuffer, VK_KHR_variable_pointers]
let:
  program: ${programs.buffer_arrays}
  capabilities: |
    OpCapability VariablePointersStorageBuffer
    ${variable_pointers}
  groups: 16
  expected: 5 if i < 64 else 2
