"""Passes over all that surrounds the shaders."""
