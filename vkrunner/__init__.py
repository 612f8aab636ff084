"""Runs shader test cases through Vulkan."""
