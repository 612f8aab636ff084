"""Shrinks a failing case while it shows the same bug of the driver."""
