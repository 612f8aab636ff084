"""What a worker leaves of a failure: the case, modules, buffers, pictures, and the HTML report's details."""

import json
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

import spvasm
from vkrunner.casefiles.yaml.writer import write_yaml
from vkrunner.data.values import Array
from vkrunner.errors import Error
from vkrunner.files import replace_file
from vkrunner.model.case import Case
from vkrunner.model.memory import initial_bytes
from vkrunner.model.outcome import Mismatch, Outcome, Status
from vkrunner.model.pipelines import Shader
from vkrunner.model.steps import launches_in
from vkrunner.planning.compiled import Target
from vkrunner.planning.environments import with_default_target
from vkrunner.planning.modules import compiler_for
from vkrunner.runner.arrays import checked_values, resource_values
from vkrunner.runner.file_names import DETAILS, SHOWN_STEM, file_name


def save(folder: Path, case: Case, outcome: Outcome) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for label, binary in outcome.modules.items():
        (folder / f"{file_name(label)}.spv").write_bytes(binary)
    _save_case(folder, case)
    for name, data in outcome.buffers.items():
        np.save(folder / f"{file_name(name)}.npy", resource_values(case.resources[name], data, case))
    for number, mismatch in enumerate(outcome.mismatches, 1):
        for role, values in checked_values(mismatch, outcome.buffers.get(mismatch.resource), case).items():
            if values is not None:
                np.save(folder / f"{file_name(mismatch.resource)}.{number}.{role}.npy", values)
    _save_executables(folder, outcome)
    details = {
        "description": case.description,
        "shaders": [_shader(shader) for shader in case.shaders],
        "mismatches": [_mismatch(folder, *each) for each in enumerate(outcome.mismatches, 1)],
    }
    (folder / DETAILS).write_text(json.dumps(details))


def _save_executables(folder: Path, outcome: Outcome) -> None:
    for number, executable in enumerate(outcome.executables, 1):
        for name, data in [("statistics", executable.summary() + "\n"), *executable.representations]:
            stem = f"executable.{number}.{file_name(name.replace(' ', '_'))}"
            if isinstance(data, str):
                (folder / f"{stem}.txt").write_text(data, "utf-8")
            else:
                (folder / f"{stem}.bin").write_bytes(data)


def _save_case(folder: Path, case: Case) -> None:
    """As `vkrunner show` prints it, but with its long lists in files beside it."""
    numbers = count(1)

    def save_array(name: str, values: Array) -> str:
        file = f"{SHOWN_STEM}.{next(numbers)}.{file_name(name)}.npy"
        np.save(folder / file, values)
        return file

    with suppress(Error):  # The supervisor then copies the case's own file.
        replace_file(folder / f"{SHOWN_STEM}.yaml", write_yaml(case, save_array))


def compile_modules(case: Case) -> dict[str, bytes]:
    modules: dict[str, bytes] = {}
    pipelines = dict.fromkeys(step.pipeline for step in launches_in(case.steps))
    for pipeline in pipelines:
        for stage in pipeline.stages:
            name = stage.shader.name
            compile_stage = compiler_for(stage.shader.language)
            binary = compile_stage(with_default_target(stage), pipeline, case, Target()).binary
            if binary not in modules.values():
                modules[f"{name}.{len(modules)}" if name in modules else name] = binary
    return modules


def save_inputs(folder: Path, case: Case, modules: dict[str, bytes]) -> None:
    """For a case that never ended: its modules, and its buffers as they began."""
    buffers = {name: initial_bytes(each) for name, each in case.resources.items() if each.content}
    save(folder, case, Outcome(Status.CRASH, modules=modules, buffers=buffers))


def _shader(shader: Shader) -> dict[str, Any]:
    source, first_line = shader.source, max(shader.where.line, 1)
    if isinstance(source, bytes):
        binary, source, first_line = source, "; not a whole module", 1
        with suppress(spvasm.Error):
            source = spvasm.disassemble(binary)
    return {"name": shader.name, "language": shader.language, "line": first_line, "source": source}


def _mismatch(folder: Path, number: int, mismatch: Mismatch) -> dict[str, Any]:
    stem = f"{file_name(mismatch.resource)}.{number}"
    pictures = {}
    if mismatch.pictures:
        from PIL import Image

        for role in ("expected", "actual", "difference"):
            pictures[role] = f"{stem}.{role}.png"
            Image.fromarray(getattr(mismatch.pictures, role)).save(folder / pictures[role], compress_level=1)
    return {
        "where": str(mismatch.where),
        "resource": mismatch.resource,
        "pictures": pictures,
    }
