"""Finds bugs of a driver with random programs whose results are defined."""
