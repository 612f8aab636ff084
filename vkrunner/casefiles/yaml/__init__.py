"""The YAML case format. `families` needs no NumPy, so that listing cases stays quick."""
