"""Case files of every format, read into one model. `writing` turns the model back into files.

Importing this loads neither NumPy nor YAML.
"""

from vkrunner.casefiles.loading import SUFFIXES, YAML_SUFFIXES, Tokens, load, variants

__all__ = ["SUFFIXES", "YAML_SUFFIXES", "Tokens", "load", "variants"]
