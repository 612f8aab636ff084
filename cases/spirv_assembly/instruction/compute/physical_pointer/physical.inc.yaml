let:
  memory: physical
  capabilities: |
    ${own_capabilities}
    OpCapability PhysicalStorageBufferAddresses
    OpExtension "SPV_KHR_physical_storage_buffer"
  own_capabilities: ""
buffers:
  address: {type: u64, init: [device_address(data), 0]}
