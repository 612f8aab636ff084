"""SPIR-V, as assembly or as a binary."""

import re
from functools import lru_cache

import numpy as np

import spvasm
from spvasm.binary import MAGIC
from vkrunner.errors import CaseError
from vkrunner.model.case import Case
from vkrunner.model.pipelines import Pipeline, Shader, Stage
from vkrunner.model.places import locate
from vkrunner.planning.compiled import CompiledStage, Target, case_error
from vkrunner.planning.environments import DEFAULT

_BIG_ENDIAN_MAGIC = MAGIC.to_bytes(4, "big")


@lru_cache(32)
def _assemble(text: str, target_env: str | None) -> bytes:
    target_env = target_env or (None if spvasm.header_version(text) else DEFAULT)
    return spvasm.assemble(text, target_env, on_warning=lambda warning: None)  # the validator will object


def _assemble_with_program(shader: Shader, target: Target) -> bytes:
    text = str(shader.source)
    version = None if shader.target_env else spvasm.header_version(text)
    target_env = "spv{}.{}".format(*version) if version else shader.target_env or DEFAULT
    arguments = ["--target-env", target_env, "-", "-o", "-"]
    succeeded, binary, errors = target.tools.need("spirv-as").run(arguments, text.encode())
    if not succeeded:
        found = re.search(r"error: (\d+): \d+: (.*)", errors)
        message, line = (found[2], int(found[1])) if found else (errors.strip(), None)
        raise CaseError(f"spirv-as: {message}", locate(shader, line))
    return binary


def compile_stage(stage: Stage, pipeline: Pipeline, case: Case, target: Target) -> CompiledStage:
    source = stage.shader.source
    if isinstance(source, bytes):
        if source.startswith(_BIG_ENDIAN_MAGIC) and len(source) % 4 == 0:
            source = np.frombuffer(source, np.uint32).byteswap().tobytes()
        return CompiledStage(source, stage.entry)
    if "spirv-as" in target.tools.named:
        return CompiledStage(_assemble_with_program(stage.shader, target), stage.entry)
    try:
        return CompiledStage(_assemble(source, stage.shader.target_env), stage.entry)
    except spvasm.Error as error:
        raise case_error(stage.shader, error) from None
