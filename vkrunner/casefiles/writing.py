"""Writes a Case in the format that a file's suffix names. Each writer lies beside its format's loader."""

from collections.abc import Callable

from vkrunner.casefiles.amber.writer import write_amber
from vkrunner.casefiles.loading import YAML_SUFFIXES
from vkrunner.casefiles.vkscript.writer import write_vkscript
from vkrunner.casefiles.yaml.writer import write_yaml
from vkrunner.errors import SetupError
from vkrunner.model.case import Case

# Each raises NotSupported for a case that its format cannot express, and CaseError for a broken one.
WRITERS: dict[str, Callable[[Case], str]] = {
    **dict.fromkeys(YAML_SUFFIXES, write_yaml),
    ".amber": write_amber,
    **dict.fromkeys((".vk_shader_test", ".shader_test"), write_vkscript),
}


def writer_for(suffix: str) -> Callable[[Case], str]:
    if suffix.lower() not in WRITERS:
        raise SetupError(f"cannot write a {suffix} file; the output's name ends in {', '.join(WRITERS)}")
    return WRITERS[suffix.lower()]
