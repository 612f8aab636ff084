"""Writes a Case as one AmberScript that Amber itself runs."""

from vkrunner.casefiles.amber.writer.script import write_amber

__all__ = ["write_amber"]
