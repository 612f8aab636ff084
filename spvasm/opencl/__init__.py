"""OpenCL C 1.2 to SPIR-V for Vulkan.

compiled = compile("kernel void twice(global int* data) { data[get_global_id(0)] *= 2; }")
compiled.binary, compiled.kernels["twice"].parameters
"""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import NamedTuple

from spvasm.environments import target_version
from spvasm.errors import Error, suggestion
from spvasm.opencl.interface import Kernel, Parameter
from spvasm.opencl.lower import lower
from spvasm.opencl.options import parse_options
from spvasm.opencl.parse import parse
from spvasm.opencl.predefined import MACROS
from spvasm.preprocess import preprocess

__all__ = ["CompiledKernel", "Kernel", "Parameter", "Program", "compile"]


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
        macros = {**MACROS, **(defines or {}), **dict(self._options.defines)}
        source = preprocess(text, macros, includes, (*directories, *self._options.directories))
        self._unit = parse(source, self._options.single_precision_constants)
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
        texels: Mapping[int, str] | None = None,
    ) -> CompiledKernel:
        """A module of one kernel, or of all.

        With `alarms`, a kernel that loops gets `Kernel.alarm`. `texels` says by parameter number whether an
        image holds float, int or uint, which matters for one that the kernel only measures.
        """
        functions = self._unit.kernels
        if kernel is not None and kernel not in functions:
            hint = suggestion(kernel, functions) or f"; it has {', '.join(functions)[:300]}"
            raise Error(f"the program has no kernel {kernel[:80]}{hint}")
        chosen = list(functions.values()) if kernel is None else [functions[kernel]]
        version = min(target_version(target_env or "spv1.3"), (1, 3))
        binary, kernels = lower(self._unit, chosen, self._options, version, alarms, texels or {})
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
