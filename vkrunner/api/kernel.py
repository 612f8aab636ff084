"""Turns the arguments of `dispatch` into a case of one dispatch that captures its buffers."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

import numpy as np

from spvasm.errors import suggestion
from vkrunner.api.values import Output
from vkrunner.data.values import Array, Bytes, raw
from vkrunner.errors import CaseError, Location
from vkrunner.model.case import Case
from vkrunner.model.languages import LANGUAGES
from vkrunner.model.outcome import Outcome
from vkrunner.model.pipelines import (
    Argument,
    Binding,
    Constant,
    LocalMemory,
    Pipeline,
    Shader,
    Slot,
    Stage,
)
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Capture, Dispatch, Step

if TYPE_CHECKING:
    from vkrunner.execute import Executor

Size = int | Sequence[int]

_KINDS: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("bind", "specialize", "defines"), (Mapping,)),
    **dict.fromkeys(("entry", "target_env"), (str, type(None))),
    "push": (np.ndarray, np.generic, bytes),
}


class Options(TypedDict, total=False):
    spirv: str | bytes
    glsl: str
    hlsl: str
    slang: str
    tgsi: str
    opencl: str
    groups: Size
    block: Size
    entry: str
    bind: Mapping[Any, Array | Output]
    args: Mapping[Any, Any] | Sequence[Any]
    push: Array | np.generic | bytes
    specialize: Mapping[int, int | float]
    defines: Mapping[str, object]
    target_env: str
    local_memory: int
    private_memory: int
    lockstep: bool


class Kernel(NamedTuple):
    """The job. It holds the caller's arrays as they are, so that they reach the worker without a copy."""

    step: Dispatch
    buffers: Mapping[str, Bytes | int]  # contents, or the size of an output

    def perform(self, executor: Executor) -> Outcome:
        where = self.step.where
        resources = {
            name: Resource(name, data, where)
            if isinstance(data, int)
            else Resource(name, len(data), where, raw(data))
            for name, data in self.buffers.items()
        }
        steps: tuple[Step, ...] = (self.step, *(Capture(where, name) for name in resources))
        return executor.run(Case(where, resources, steps, (self.step.pipeline.stages[0].shader,)))


class _Buffers:
    """An array that is given twice is one buffer."""

    def __init__(self, where: Location) -> None:
        self.contents: dict[str, Bytes | int] = {}
        self._where = where
        self._names: dict[int, str] = {}
        self._given: dict[Any, tuple[str, np.dtype[Any], tuple[int, ...]]] = {}

    def add(self, key: object, value: object) -> tuple[Binding, ...]:
        if not isinstance(value, np.ndarray | Output):
            raise CaseError(f"{key!r} takes a NumPy array or a vkrunner.Output", self._where)
        dtype, shape = np.dtype(value.dtype), tuple(int(each) for each in np.atleast_1d(value.shape))
        if dtype.hasobject or not dtype.isnative or min(shape, default=1) < 1 or key in self._given:
            raise CaseError(
                f"{key!r} takes one array that is not empty, of plain native numbers", self._where
            )
        name = self._names.setdefault(id(value), str(key))
        if isinstance(value, Output):
            self.contents[name] = math.prod(shape) * dtype.itemsize
        else:
            self.contents[name] = np.ascontiguousarray(value).reshape(-1).view(np.uint8)
        self._given[key] = name, dtype, shape
        return (Binding(name),)

    def arrays(self, captured: Mapping[str, Bytes]) -> dict[Any, Array]:
        return {
            key: captured[name].view(dtype).reshape(shape)
            for key, (name, dtype, shape) in self._given.items()
        }


def _counts(size: Size) -> list[int]:
    return [operator.index(each) for each in np.atleast_1d(size)]


def _triple(size: Size, key: str, where: Location) -> tuple[int, int, int]:
    counts = _counts(size)
    if not 1 <= len(counts) <= 3 or min(counts) < 1:
        raise CaseError(f"{key} takes one to three counts, each 1 or more", where)
    x, y, z, *_ = *counts, 1, 1
    return x, y, z


def _shader(options: Options) -> Shader:
    given: Mapping[str, Any] = options
    for key in given.keys() - Options.__annotations__.keys():
        raise TypeError(f"dispatch() has no argument '{key}'{suggestion(key, Options.__annotations__)}")
    languages = [language for language in LANGUAGES if language in given]
    if len(languages) != 1:
        raise TypeError(f"dispatch() takes exactly one of {', '.join(LANGUAGES)}")
    (language,) = languages
    if not isinstance(given[language], (str, bytes) if language == "spirv" else str):
        raise TypeError(f"{language} takes the shader's text")
    for key, kinds in _KINDS.items():
        if key in given and not isinstance(given[key], kinds):
            raise TypeError(f"{key} takes {' or '.join(kind.__name__ for kind in kinds)}")
    defines = {str(name): str(value) for name, value in options.get("defines", {}).items()}
    return Shader(
        "main",
        language,
        given[language],
        Location(f"<{language}>", 1, 1),
        options.get("target_env"),
        defines,
        local_memory=operator.index(options.get("local_memory", 0)),
        private_memory=operator.index(options.get("private_memory", 0)),
        lockstep=bool(options.get("lockstep")),
    )


def _argument(key: object, value: object, buffers: _Buffers) -> Argument:
    if isinstance(value, np.ndarray | Output):
        return buffers.add(key, value)
    if isinstance(value, LocalMemory):
        return value
    if isinstance(value, bytes):
        return Constant(value)
    return Constant(tuple(map(_plain, value if isinstance(value, list | tuple) else [value])))


def _plain(number: object) -> int | float:
    number = number.item() if isinstance(number, np.generic) else number
    if not isinstance(number, int | float):
        raise TypeError(f"expected a number, not {type(number).__name__}")
    return number


def prepare(
    options: Options, where: Location
) -> tuple[Kernel, Callable[[Mapping[str, Bytes]], dict[Any, Array]]]:
    """The job, and what turns the bytes that it captures into the caller's arrays."""
    shader, buffers = _shader(options), _Buffers(where)
    bindings: dict[Slot, tuple[Binding, ...]] = {}
    arguments: dict[str | int, Argument] = {}
    for key, array in options.get("bind", {}).items():
        if isinstance(key, str):
            arguments[key] = buffers.add(key, array)
        else:
            group, number = map(operator.index, key if isinstance(key, tuple) else (0, key))
            if (group, number) in bindings:
                raise CaseError(f"binding {group}.{number} is given twice", where)
            bindings[group, number] = buffers.add(key, array)
    args = options.get("args", {})
    for key, value in args.items() if isinstance(args, Mapping) else enumerate(args):
        arguments[key] = _argument(key, value, buffers)
    if arguments and not LANGUAGES[shader.language].takes_arguments:
        raise CaseError(f"{shader.language} takes `bind`, by binding or (set, binding), and no `args`", where)
    specialization = {number: _plain(value) for number, value in options.get("specialize", {}).items()}
    stage = Stage("compute", shader, options.get("entry"), specialization)
    groups = options.get("groups", 1)
    block = _triple(options["block"], "block", where) if "block" in options else None
    dimensions = max(len(_counts(groups)), len(_counts(options.get("block", 1))))
    pipeline = Pipeline((stage,), where, bindings, arguments, block, work_dim=dimensions)
    push = options.get("push", b"")
    push = push if isinstance(push, bytes) else push.tobytes()
    step = Dispatch(where, pipeline, _triple(groups, "groups", where), push)
    return Kernel(step, buffers.contents), buffers.arrays
