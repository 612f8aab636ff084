"""The Python interface. See docs/python.md."""
