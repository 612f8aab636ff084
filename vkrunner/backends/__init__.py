"""What runs a plan: a Vulkan driver, or the reference."""
