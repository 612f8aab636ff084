"""A source from its text to a module."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import NamedTuple

from spvasm.emit import FloatControls
from spvasm.environments import target_version
from spvasm.errors import Error, suggestion
from spvasm.opencl.interface import Kernel
from spvasm.opencl.lower.module import lower
from spvasm.opencl.lower.shared import Request
from spvasm.opencl.options import parse_options
from spvasm.opencl.parse.unit import parse
from spvasm.opencl.predefined import predefined_macros
from spvasm.preprocess import preprocess


class CompiledKernel(NamedTuple):
    binary: bytes
    kernels: dict[str, Kernel]


class Program:
    """A parsed and type-checked source, from which modules are made.

    `options` are words or stretches of a compiler's command line. The other arguments are the preprocessor's.
    """

    def __init__(
        self,
        text: str,
        options: Iterable[str] = (),
        defines: Mapping[str, str] | None = None,
        includes: Mapping[str, str] | None = None,
        directories: Sequence[str | PathLike[str]] = (),
    ) -> None:
        self._options = parse_options(options)
        macros = {**predefined_macros(self._options), **(defines or {}), **self._options.defines}
        source = preprocess(text, macros, includes, (*directories, *self._options.directories))
        self._unit = parse(source, self._options)
        if not self._unit.kernels:
            raise source.error("the program has no kernel", 0)

    @property
    def kernels(self) -> dict[str, list[str]]:
        """Each kernel's name, and the names of its parameters."""
        return {
            name: [each.name for each in kernel.parameters] for name, kernel in self._unit.kernels.items()
        }

    def compile(
        self,
        kernel: str | None = None,
        target_env: str | None = None,
        *,
        alarms: bool = False,
        literal: bool = False,
        float_controls: FloatControls | None = None,
        texels: Mapping[int, str] | None = None,
    ) -> CompiledKernel:
        """A module of one kernel, or of all. `Request` explains the keyword arguments."""
        functions, options = self._unit.kernels, self._options
        if kernel is not None and kernel not in functions:
            hint = suggestion(kernel, functions) or f"; it has {', '.join(functions)[:300]}"
            raise Error(f"the program has no kernel {kernel[:80]}{hint}")
        request = Request(
            version=options.spirv_version or target_version(target_env or "spv1.3"),
            alarms=alarms and not literal,
            literal=literal,
            float_controls=float_controls or FloatControls(options.round_to_even, preserve_nan=(32, 64)),
            texels=texels or {},
        )
        chosen = list(functions.values()) if kernel is None else [functions[kernel]]
        binary, kernels = lower(self._unit, chosen, options, request)
        return CompiledKernel(binary, {each.name: each for each in kernels})


def compile(
    text: str,
    kernel: str | None = None,
    *,
    options: Iterable[str] = (),
    defines: Mapping[str, str] | None = None,
    target_env: str | None = None,
) -> CompiledKernel:
    """A module of one kernel of a source, or of all. Raises `spvasm.Error`."""
    return Program(text, options, defines).compile(kernel, target_env)
