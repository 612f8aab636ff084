description: As buffer_memory, with the module's two extensions declared in the other order.
include: graphics.inc.yaml
requires: [variablePointersStorageBuffer, VK_KHR_variable_pointers]
let:
  program: ${programs.buffer_arrays}
  capabilities: |
    OpCapability VariablePointersStorageBuffer
    OpExtension "SPV_KHR_variable_pointers"
    OpExtension "SPV_KHR_storage_buffer_storage_class"
  count: 16
  calls: |
    %first_rows = OpFunctionCall %void %test %u0
    %second_rows = OpFunctionCall %void %test %u1
  expected: 5 if i < 8 else 2
