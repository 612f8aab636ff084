"""Preprocessed text to a typed tree. The parser is built up in layers, from `cursor` to `statements`."""
