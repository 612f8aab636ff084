"""Passes over a TGSI program."""
