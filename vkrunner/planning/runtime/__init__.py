"""Vulkan's rules on SPIR-V that depend on the device or on the specialization: its RuntimeSpirv VUIDs."""
