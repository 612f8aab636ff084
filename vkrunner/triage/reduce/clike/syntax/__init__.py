"""A loose parser for what the C-like languages share, and the printer that lays a source out."""
