"""A typed tree to a SPIR-V module. `module.py` is the way in."""
