"""vkrunner's own format, which docs/cases.md defines: `loader` reads it, and `writer` writes it."""
