"""Shader text to validated SPIR-V, and what a module requires."""
