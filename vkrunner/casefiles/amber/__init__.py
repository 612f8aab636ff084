"""AmberScript: `loader` reads it, and `writer` writes it."""
