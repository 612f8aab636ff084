"""SPIRV-Tools' validator, in process where its shared library exists, and its optimizer."""

import ctypes
import re
from collections.abc import Callable
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_size_t, c_void_p
from functools import cache, lru_cache
from typing import NamedTuple

from vkrunner.errors import SetupError
from vkrunner.native import declare, find_program, load_library, run_program

# A device feature → the validator's option that allows what it does, in the library and as a flag.
RELAXATIONS = {
    "scalarBlockLayout": ("ScalarBlockLayout", "--scalar-block-layout"),
    "uniformBufferStandardLayout": ("UniformBufferStandardLayout", "--uniform-buffer-standard-layout"),
    "workgroupMemoryExplicitLayoutScalarBlockLayout": (
        "WorkgroupScalarBlockLayout",
        "--workgroup-scalar-block-layout",
    ),
    "maintenance4": ("AllowLocalSizeId", "--allow-localsizeid"),
}


class Complaint(NamedTuple):
    message: str
    instruction: int  # counted from 1; 0 where it names none


Validator = Callable[[bytes, str, frozenset[str]], Complaint | None]


class _Diagnostic(ctypes.Structure):
    _fields_ = (("line", c_size_t), ("column", c_size_t), ("index", c_size_t), ("error", c_char_p))


class _Binary(ctypes.Structure):
    _fields_ = (("code", c_char_p), ("words", c_size_t))


def _in_process(library: ctypes.CDLL) -> Validator:
    lib = declare(
        library,
        spvParseTargetEnv=(c_bool, c_char_p, POINTER(c_int)),
        spvContextCreate=(c_void_p, c_int),
        spvValidatorOptionsCreate=(c_void_p,),
        spvValidatorOptionsSetFriendlyNames=(None, c_void_p, c_bool),
        spvValidateWithOptions=(c_int, c_void_p, c_void_p, POINTER(_Binary), c_void_p),
        spvDiagnosticDestroy=(None, c_void_p),
        **{f"spvValidatorOptionsSet{name}": (None, c_void_p, c_bool) for name, _ in RELAXATIONS.values()},
    )

    @cache
    def set_up(rules: str, relaxations: frozenset[str], names: bool) -> tuple[int, int]:
        environment, options = c_int(), lib.spvValidatorOptionsCreate()
        if not lib.spvParseTargetEnv(rules.encode(), byref(environment)):
            raise SetupError(f"this SPIRV-Tools is too old for {rules}: install a newer spirv-tools")
        lib.spvValidatorOptionsSetFriendlyNames(options, names)
        for feature in relaxations:
            getattr(lib, f"spvValidatorOptionsSet{RELAXATIONS[feature][0]}")(options, True)
        return lib.spvContextCreate(environment), options

    def attempt(binary: bytes, context: int, options: int) -> Complaint | None:
        diagnostic = POINTER(_Diagnostic)()
        module = _Binary(binary, len(binary) // 4)
        failed = lib.spvValidateWithOptions(context, options, module, byref(diagnostic))
        complaint = Complaint("no reason given", 0)
        if diagnostic:
            complaint = Complaint(diagnostic[0].error.decode(errors="replace").strip(), diagnostic[0].index)
            lib.spvDiagnosticDestroy(diagnostic)
        return complaint if failed else None

    def validate(binary: bytes, rules: str, relaxations: frozenset[str]) -> Complaint | None:
        # Naming the ids is slow, and only a complaint needs it.
        failed = attempt(binary, *set_up(rules, relaxations, False))
        return failed and attempt(binary, *set_up(rules, relaxations, True))

    return validate


def _as_process(program: str) -> Validator:
    def validate(binary: bytes, rules: str, relaxations: frozenset[str]) -> Complaint | None:
        flags = [RELAXATIONS[feature][1] for feature in relaxations]
        succeeded, _, errors = run_program([program, "--target-env", rules, *flags, "-"], binary)
        if succeeded:
            return None
        found = re.search(r"error: (?:line )?(\d+): (.*)", errors, re.DOTALL)
        return Complaint(found[2].strip(), int(found[1])) if found else Complaint(errors.strip(), 0)

    return validate


@cache
def find_validator() -> Validator:
    """A function of a module, a target environment, and keys of RELAXATIONS."""
    if library := load_library(ctypes.CDLL, "libSPIRV-Tools-shared.so"):
        return lru_cache(64)(_in_process(library))
    if program := find_program("spirv-val"):
        return lru_cache(64)(_as_process(program))
    raise SetupError("the SPIR-V validator was not found: install spirv-tools (apt or conda-forge)")


def optimize(binary: bytes, rules: str, flags: tuple[str, ...]) -> bytes | str:
    """The optimized module, or why there is none."""
    for flag in flags:
        # The flags come from a case file, so none may name a file to read or write.
        if not re.fullmatch(r"-Os?|--[a-z0-9-]+(=[\w:. ]*)?", flag) or flag.startswith(
            ("--help", "--version")
        ):
            return f"'{flag}' is not an optimization pass"
    program = find_program("spirv-opt")
    if program is None:
        raise SetupError("spirv-opt was not found: install spirv-tools (apt or conda-forge)")
    command = [program, f"--target-env={rules}", "--skip-validation", *flags, "-", "-o", "-"]
    succeeded, output, errors = run_program(command, binary)
    return output if succeeded and output else errors.strip()
