"""How a process runs its cases, and on which device. The supervisor imports this, so it imports no NumPy."""

from dataclasses import field
from typing import NamedTuple

from spvasm.records import record


class Behaviour(NamedTuple):
    """How the reference runs. Its subgroup size is chosen like a device."""

    bounds: bool = False  # work out what else a driver may give, which makes floats several times slower
    # Other orders that Vulkan allows. By default all invocations advance together, and the first goes first.
    backwards: bool = False
    staggered: bool = False  # some run up to the next barrier before the others start
    by_rows: bool = False  # each row of a workgroup begins a new subgroup
    one_way: bool = False  # bounds leave out what the three above could change, for a caller who tries them
    moved: bool = False  # resources have other device addresses
    strict_stores: bool = False  # two stores of one value race too, as the memory model has it
    literal: bool = True  # false: run the very module that a driver gets
    # Of a real device that it stands in for. A stage may ask for the least or the greatest.
    device_subgroup_sizes: tuple[int, ...] = ()
    lacking: frozenset[str] = frozenset()  # float controls, which our compilers then do without, as for it
    # Past either of these a case ends as a Timeout.
    seconds: float = float("inf")
    most_instructions: float = float("inf")  # as `Trace` counts them


@record(frozen=True)
class Settings:
    """How one process runs its cases."""

    icd: str | None = None  # from `vkrunner.backends.vulkan.drivers.find_driver`; None: the loader's choice
    device: str | None = None  # an index, or part of a name
    validate_modules: bool = True
    validation_layer: bool = False
    evidence: bool = False
    timestamps: bool = False
    pipeline_info: str = ""  # "statistics" or "all": what `Outcome.log` tells of the compiled pipelines
    digest: bool = False  # for comparing the values of several drivers
    staging: bool = False  # keep buffers apart from host memory on a software device too, as on a GPU
    # From `vkrunner.model.tools`: the user's own programs, and a command that every module goes through.
    tools: tuple[tuple[str, str], ...] = ()
    module_filter: tuple[str, ...] = ()
    behaviour: Behaviour = field(default_factory=Behaviour)
    printing: bool = True  # rewrite a module's DebugPrintf so that it reaches `Outcome.log`


class DeviceInfo(NamedTuple):
    number: int
    name: str
    kind: str  # cpu, discrete, integrated, virtual or other
    driver: str  # such as `llvmpipe`
    driver_info: str  # such as `Mesa 22.3.6 (LLVM 15.0.6)`
    api_version: str
    extensions: tuple[str, ...]
    subgroup_sizes: tuple[int, ...] = ()  # that it may give a compute shader, its usual one first
