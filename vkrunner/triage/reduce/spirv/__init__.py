"""Passes over a SPIR-V module."""
