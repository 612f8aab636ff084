"""How to compile, and the command-line options of clspv and OpenCL that say so."""

from collections.abc import Callable, Iterable
from dataclasses import field
from typing import Literal

from spvasm.environments import TARGET_ENVS
from spvasm.errors import Error, Unsupported, suggestion
from spvasm.preprocess import split_define
from spvasm.records import record

# These permit something, ask for what is always done, or only tune the code that clspv itself writes.
# So does every option that starts with one of `_IGNORED_PREFIXES`.
_IGNORED = """
    -w -g -work-dim -global-offset -global-offset-push-constant -uniform-workgroup-size -int8 -images
    -long-vector -inline-entry-points -no-inline-single -no-dra -no-smsv -keep-unused-arguments -show-ids
    -f16bit_storage -std430-ubo-layout -relaxed-ubo-layout -scalar-block-layout -rewrite-packed-structs
    -vec3-to-vec4 -no-vec3-to-vec4 -enable-opaque-pointers -untyped-pointers -decorate-nonuniform
    -vulkan-memory-model -module-constants-in-storage-buffer -enable-printf -cl-opt-disable -cl-mad-enable
    -cl-no-signed-zeros -cl-denorms-are-zero -cl-unsafe-math-optimizations -cl-finite-math-only
    -cl-kernel-arg-info -cl-strict-aliasing -cl-uniform-work-group-size -cl-no-subgroup-ifp
    -cl-arm-non-uniform-work-group-size
"""
_IGNORED_PREFIXES = ("-hack-", "-O", "-W", "-no-8bit-storage", "-no-16bit-storage")
_IGNORED_WITH_VALUE = """
    -max-pushconstant-size -max-ubo-size -printf-buffer-size -use-native-builtins -enable-feature-macros
    -denorm-flush-to-zero -spv-khr-fma
"""
# These change what the kernel computes or what the host must give it, in a way that spvasm cannot.
_UNSUPPORTED = {
    "-cl-fp32-correctly-rounded-divide-sqrt": "Vulkan does not round these correctly",
    "-constant-args-ubo": "constant pointers are storage buffers",
    "-physical-storage-buffers": "pointers have 32 bits",
    "-denorm-preserve": "subnormals are left to the device",
    "-samplermap": "samplers are declared in the program, or are arguments",
}
_STANDARDS = {"CL1.0": 100, "CL1.1": 110, "CL1.2": 120, "CL2.0": 200, "CL3.0": 300}


@record
class Options:
    defines: dict[str, str] = field(default_factory=dict)
    undefines: set[str] = field(default_factory=set)  # predefined macros to leave out
    directories: list[str] = field(default_factory=list)
    standard: int = 120  # as in __OPENCL_C_VERSION__
    spirv_version: tuple[int, int] | None = None
    round_to_even: tuple[int, ...] = ()  # the float widths that get this mode when no device is known
    values_in: Literal["storage", "uniform", "push"] = "storage"  # where arguments passed by value go
    cluster_values: bool = True
    distinct_sets: bool = False
    single_precision_constants: bool = False


def _set_standard(options: Options, value: str) -> None:
    if value.upper().startswith("CLC++"):
        raise Unsupported("C++ for OpenCL is not supported")
    if value.upper() not in _STANDARDS:
        raise Error(f"-cl-std must be one of {', '.join(_STANDARDS)}, not {value[:80]!r}")
    options.standard = _STANDARDS[value.upper()]


def _set_spirv_version(options: Options, value: str) -> None:
    if f"spv{value}" not in TARGET_ENVS:
        raise Error(f"-spv-version must be a version of SPIR-V, such as 1.3, not {value[:80]!r}")
    options.spirv_version = TARGET_ENVS[f"spv{value}"]


def _set_rounding(options: Options, value: str) -> None:
    if not set(value.split(",")) <= {"16", "32", "64"}:
        raise Error(f"-rounding-mode-rte takes widths such as 32,64, not {value[:80]!r}")
    options.round_to_even += tuple(map(int, value.split(",")))


def _check_architecture(options: Options, value: str) -> None:
    if value != "spir":
        raise Unsupported(f"-arch={value[:80]} is not supported: pointers have 32 bits")


def _set_value_place(options: Options, place: Literal["uniform", "push"], on: bool) -> None:
    if on and options.values_in not in ("storage", place):
        raise Error("-pod-ubo and -pod-pushconstant exclude each other")
    if on:
        options.values_in = place


def _set_relaxed_math(options: Options, on: bool) -> None:
    if on:
        options.defines["__FAST_RELAXED_MATH__"] = "1"


_WITH_VALUE: dict[str, Callable[[Options, str], None]] = {
    "-D": lambda options, value: options.defines.update([split_define(value)]),
    "-I": lambda options, value: options.directories.append(value),
    "-cl-std": _set_standard,
    "-spv-version": _set_spirv_version,
    "-rounding-mode-rte": _set_rounding,
    "-arch": _check_architecture,
    **dict.fromkeys(_IGNORED_WITH_VALUE.split(), lambda options, value: None),
}
# A switch is on unless it is followed by =0 or =false.
_SWITCHES: dict[str, Callable[[Options, bool], None]] = {
    "-cluster-pod-kernel-args": lambda options, on: setattr(options, "cluster_values", on),
    "-distinct-kernel-descriptor-sets": lambda options, on: setattr(options, "distinct_sets", on),
    "-cl-single-precision-constant": lambda options, on: setattr(options, "single_precision_constants", on),
    "-pod-ubo": lambda options, on: _set_value_place(options, "uniform", on),
    "-pod-pushconstant": lambda options, on: _set_value_place(options, "push", on),
    "-cl-fast-relaxed-math": _set_relaxed_math,
    "-cl-native-math": _set_relaxed_math,
    "-fp16": lambda options, on: options.undefines.update([] if on else ["cl_khr_fp16"]),
    "-fp64": lambda options, on: options.undefines.update([] if on else ["cl_khr_fp64", "__opencl_c_fp64"]),
    **dict.fromkeys(_IGNORED.split(), lambda options, on: None),
}


def _flag_and_value(word: str) -> tuple[str, str]:
    if word.startswith(("-D", "-I")):
        return word[:2], word[2:]
    flag, _, value = word.partition("=")
    return flag[1:] if flag.startswith("--") else flag, value


def parse_options(words: Iterable[str]) -> Options:
    """`"-DA=1 -DB"` is two options. A value keeps its spaces as a word of its own: `"-D", "A=x + 1"`."""
    options = Options()
    remaining = (part for word in words for part in (word.split() if word.startswith("-") else [word]))
    for word in remaining:
        flag, value = _flag_and_value(word)
        on = value.lower() not in ("0", "false")
        if flag in _WITH_VALUE:
            _WITH_VALUE[flag](options, value or next(remaining, ""))
        elif flag in _SWITCHES:
            _SWITCHES[flag](options, on)
        elif flag in _UNSUPPORTED:
            if on:
                raise Unsupported(f"the compile option {flag} is not supported: {_UNSUPPORTED[flag]}")
        elif not flag.startswith(_IGNORED_PREFIXES):
            hint = suggestion(flag, [*_WITH_VALUE, *_SWITCHES])
            raise Error(f"unknown compile option {word[:80]}{hint}")
    if options.values_in == "push" and not options.cluster_values:
        raise Error("-pod-pushconstant needs clustered arguments")
    return options
