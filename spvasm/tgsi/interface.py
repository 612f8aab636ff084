"""What a translation is told, and what it tells the program that runs the module."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from spvasm.interface import DescriptorKind


class Surface(NamedTuple):
    """The image behind a RES or IMAGE register, as tightly packed texels."""

    format: str  # a PIPE_FORMAT_* name
    extent: tuple[int, int, int]  # layers count along the axis after the last that the image has
    as_buffer: bool = False  # convert texels in the shader, even where a storage image would do


class Options(NamedTuple):
    """What a program's text does not say. A number that is left out becomes a specialization constant."""

    entry: int = 0  # the index of the first instruction
    block: tuple[int, int, int] | None = None
    local_memory: int | None = None  # bytes
    private_memory: int | None = None  # bytes
    work_dim: int | None = None
    lockstep: bool = False  # even if the kernel does not poll
    surfaces: Mapping[str, Surface] = {}  # by register, such as RES[0]
    # The address and size of each buffer of global memory. None: one buffer, at address 0.
    global_buffers: tuple[tuple[int, int], ...] | None = None
    bound: Collection[str] | None = None  # the registers that an indirect index chooses among; None: all
    version: tuple[int, int] = (1, 3)  # of SPIR-V


class Binding(NamedTuple):
    """A descriptor in set 0."""

    binding: int
    register: str  # RES[0], CONST[1], INPUT, GLOBAL...; ALARM for a word that the module reports through
    kind: DescriptorKind
    element: int = 0  # which buffer of GLOBAL
    normalized: bool | None = None  # a sampler used with a RECT target must be set so
    alarm: str = ""  # what went wrong if this word, zero before the dispatch, is not zero after it
    size: int = 0  # the bytes that a uniform buffer must have


class Parameter(NamedTuple):
    """A 32-bit specialization constant."""

    spec_id: int
    name: str
    default: int


class Translation(NamedTuple):
    binary: bytes  # its entry point is `main`
    bindings: tuple[Binding, ...]
    parameters: tuple[Parameter, ...]
    block: tuple[int, int, int] | None  # None: parameters 0 to 2 set it
    lockstep: bool

    def describe(self) -> str:
        """The interface as text."""
        lines = [f"schedule: {'lockstep' if self.lockstep else 'direct'}"]
        if self.block:
            lines.append("block: {} x {} x {}".format(*self.block))
        for binding in self.bindings:
            name = binding.register + (f" {binding.element}" if binding.register == "GLOBAL" else "")
            note = f" (one word, zero before the dispatch; if set, {binding.alarm})" if binding.alarm else ""
            if binding.normalized is not None:
                note = " (normalized)" if binding.normalized else " (unnormalized)"
            lines.append(f"binding 0.{binding.binding}: {name}, {binding.kind.replace('_', ' ')}{note}")
        lines += [
            f"constant {spec_id}: {name}, default {default}" for spec_id, name, default in self.parameters
        ]
        return "\n".join(lines) + "\n"
