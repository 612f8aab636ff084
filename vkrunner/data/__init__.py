"""Numbers as bytes: layouts, pixel formats, expressions and comparison."""
