"""Writes a Case as a `.vk_shader_test` for piglit, in VkRunner's dialect."""

from vkrunner.casefiles.vkscript.writer.script import write_vkscript

__all__ = ["write_vkscript"]
