"""How to compile, and the command-line words of clspv and OpenCL that say so."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from spvasm.errors import Error, suggestion

# These permit something, or ask for what is always done.
_WITHOUT_EFFECT = """
    -work-dim -global-offset -global-offset-push-constant -inline-entry-points -no-inline-single -int8 -fp16
    -fp64 -long-vector -images -no-8bit-storage -no-16bit-storage -std430-ubo-layout -relaxed-ubo-layout
    -scalar-block-layout -uniform-workgroup-size -spv-version -max-pushconstant-size -w -Werror -g
    -O0 -O1 -O2 -O3 -Os -Oz -cl-opt-disable -cl-mad-enable -cl-no-signed-zeros -cl-denorms-are-zero
    -cl-unsafe-math-optimizations -cl-finite-math-only -cl-native-math -cl-kernel-arg-info -cl-strict-aliasing
"""
_SWITCHES = {
    "-cluster-pod-kernel-args": "cluster_values",
    "-distinct-kernel-descriptor-sets": "distinct_sets",
    "-cl-single-precision-constant": "single_precision_constants",
}
_STANDARDS = {"CL1.0": "100", "CL1.1": "110", "CL1.2": "120"}


class Options(NamedTuple):
    defines: tuple[tuple[str, str], ...] = ()
    directories: tuple[str, ...] = ()
    values_in: Literal["storage", "uniform", "push"] = "storage"  # where arguments passed by value go
    cluster_values: bool = True
    distinct_sets: bool = False
    single_precision_constants: bool = False


def parse_options(words: Iterable[str]) -> Options:
    """`"-DA=1 -DB"` is two options. A value keeps its spaces as a word of its own: `"-D", "A=x + 1"`."""
    options = Options()
    remaining = (part for word in words for part in (word.split() if word.startswith("-") else [word]))
    for word in remaining:
        flag, _, value = word.removeprefix("-" * word.startswith("--")).partition("=")
        on = value.lower() not in ("0", "false")
        if word.startswith("-D"):
            name, equals, text = (word[2:] or next(remaining, "")).partition("=")
            options = options._replace(defines=(*options.defines, (name, text if equals else "1")))
        elif word.startswith("-I"):
            options = options._replace(directories=(*options.directories, word[2:] or next(remaining, "")))
        elif flag == "-cl-fast-relaxed-math":
            options = options._replace(defines=(*options.defines, ("__FAST_RELAXED_MATH__", "1")))
        elif flag == "-cl-std":
            if value not in _STANDARDS:
                raise Error(f"{word[:80]} is not supported: the language is OpenCL C 1.2")
            options = options._replace(
                defines=(*options.defines, ("__OPENCL_C_VERSION__", _STANDARDS[value]))
            )
        elif flag in ("-pod-ubo", "-pod-pushconstant"):
            if on and options.values_in not in ("storage", "uniform" if flag == "-pod-ubo" else "push"):
                raise Error("-pod-ubo and -pod-pushconstant exclude each other")
            if on:
                options = options._replace(values_in="uniform" if flag == "-pod-ubo" else "push")
        elif flag in _SWITCHES:
            options = Options._make({**options._asdict(), _SWITCHES[flag]: on}.values())
        elif flag not in _WITHOUT_EFFECT.split():
            known = [*_WITHOUT_EFFECT.split(), *_SWITCHES, "-pod-ubo", "-pod-pushconstant"]
            raise Error(f"unknown compile option {word[:80]}{suggestion(flag, known)}")
    if options.values_in == "push" and not options.cluster_values:
        raise Error("-pod-pushconstant needs clustered arguments")
    return options
