"""Writes any Case as one YAML file that gives the same status. `document` says how to extend it."""

from vkrunner.casefiles.yaml.writer.document import write_yaml

__all__ = ["write_yaml"]
