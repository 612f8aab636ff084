description: As buffer_memory, with the module's two extensions declared in the other order.
include: compute.inc.yaml
requires: [variablePointersStorageBuffer, VK_KHR_variable_pointers]
let:
  program: ${programs.buffer_arrays}
  capabilities: |
    OpCapability VariablePointersStorageBuffer
    OpExtension "SPV_KHR_variable_pointers"
    OpExtension "SPV_KHR_storage_buffer_storage_class"
  groups: 16
  expected: 5 if i < 64 else 2
