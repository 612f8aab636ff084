description: Functions store through pointers to a sized and to a runtime array of a storage buffer.
include: graphics.inc.yaml
requires: [variablePointersStorageBuffer, VK_KHR_variable_pointers]
let:
  program: ${programs.buffer_arrays}
  capabilities: |
    OpCapability VariablePointersStorageBuffer
    ${variable_pointers}
  count: 16
  calls: |
    %first_rows = OpFunctionCall %void %test %u0
    %second_rows = OpFunctionCall %void %test %u1
  expected: 5 if i < 8 else 2
