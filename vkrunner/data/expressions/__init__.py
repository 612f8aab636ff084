"""Python's arithmetic, evaluated on whole arrays from a checked syntax tree. `compiler` is the way in."""
