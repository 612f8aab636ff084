"""SPIRV-Tools' validator, in process where its shared library exists, and its optimizer."""

import ctypes
import re
from abc import ABC, abstractmethod
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_size_t, c_void_p
from functools import cache, lru_cache
from typing import NamedTuple

from vkrunner.errors import NotSupported
from vkrunner.native import declare, load_library
from vkrunner.planning.tools import ToolProgram, Tools


class Relaxation(NamedTuple):
    """The validator's option for what a device feature allows."""

    function: str  # in the library, after `spvValidatorOptionsSet`
    flag: str
    old_rule: str = ""  # how a validator that is older than the option words its complaint


# By feature. Where one feature allows all that another does, it comes first.
RELAXATIONS = {
    "scalarBlockLayout": Relaxation("ScalarBlockLayout", "--scalar-block-layout"),
    "uniformBufferStandardLayout": Relaxation(
        "UniformBufferStandardLayout", "--uniform-buffer-standard-layout"
    ),
    "workgroupMemoryExplicitLayoutScalarBlockLayout": Relaxation(
        "WorkgroupScalarBlockLayout", "--workgroup-scalar-block-layout"
    ),
    "maintenance4": Relaxation("AllowLocalSizeId", "--allow-localsizeid"),
    "maintenance8": Relaxation(
        "AllowOffsetTextureOperand", "--allow-offset-texture-operand", "-Offset-04663"
    ),
    "maintenance9": Relaxation("AllowVulkan32BitBitwise", "--allow-vulkan-32-bit-bitwise", "-Base-04781"),
}
# Options of spirv-opt 2026.2 that 2023.1, the oldest release that vkrunner is tested with, lacks.
_NEWER_PASSES = (
    "--canonicalize-ids",
    "--descriptor-array-scalar-replacement",
    "--descriptor-composite-scalar-replacement",
    "--legalize-multidim-array",
    "--modify-maximal-reconvergence",
    "--preserve-interface",
    "--resolve-binding-conflicts",
    "--split-combined-image-sampler",
    "--struct-packing",
    "--switch-descriptorset",
    "--trim-capabilities",
)


class Complaint(NamedTuple):
    message: str
    instruction: int  # counted from 1; 0 where it names none


class Validator(ABC):
    @abstractmethod
    def check(self, binary: bytes, rules: str, features: frozenset[str]) -> Complaint | None:
        """`rules` is a target environment, and `features` are keys of RELAXATIONS that it `knows`."""

    @abstractmethod
    def knows(self, feature: str) -> bool: ...


class _Diagnostic(ctypes.Structure):
    _fields_ = (("line", c_size_t), ("column", c_size_t), ("index", c_size_t), ("error", c_char_p))


class _Binary(ctypes.Structure):
    _fields_ = (("code", c_char_p), ("words", c_size_t))


class _LibraryValidator(Validator):
    def __init__(self, library: ctypes.CDLL) -> None:
        self._lib = declare(
            library,
            spvSoftwareVersionString=(c_char_p,),
            spvParseTargetEnv=(c_bool, c_char_p, POINTER(c_int)),
            spvContextCreate=(c_void_p, c_int),
            spvValidatorOptionsCreate=(c_void_p,),
            spvValidatorOptionsSetFriendlyNames=(None, c_void_p, c_bool),
            spvValidateWithOptions=(c_int, c_void_p, c_void_p, POINTER(_Binary), c_void_p),
            spvDiagnosticDestroy=(None, c_void_p),
        )
        self.version = f"SPIRV-Tools {library.spvSoftwareVersionString().decode()} ({library._name})"
        self._set_up = cache(self._context_and_options)

    def knows(self, feature: str) -> bool:
        return hasattr(self._lib, f"spvValidatorOptionsSet{RELAXATIONS[feature].function}")

    def _context_and_options(self, rules: str, features: frozenset[str], names: bool) -> tuple[int, int]:
        lib, environment = self._lib, c_int()
        if not lib.spvParseTargetEnv(rules.encode(), byref(environment)):
            raise NotSupported(f"this SPIRV-Tools is too old for {rules}: install a newer spirv-tools")
        options = lib.spvValidatorOptionsCreate()
        lib.spvValidatorOptionsSetFriendlyNames(options, names)
        for feature in features:
            allow = getattr(lib, f"spvValidatorOptionsSet{RELAXATIONS[feature].function}")
            allow(c_void_p(options), c_bool(True))
        return lib.spvContextCreate(environment), options

    def _attempt(self, binary: bytes, context: int, options: int) -> Complaint | None:
        diagnostic = POINTER(_Diagnostic)()
        module = _Binary(binary, len(binary) // 4)
        failed = self._lib.spvValidateWithOptions(context, options, module, byref(diagnostic))
        complaint = Complaint("no reason given", 0)
        if diagnostic:
            complaint = Complaint(diagnostic[0].error.decode(errors="replace").strip(), diagnostic[0].index)
            self._lib.spvDiagnosticDestroy(diagnostic)
        return complaint if failed else None

    def check(self, binary: bytes, rules: str, features: frozenset[str]) -> Complaint | None:
        # Naming the ids is slow, and only a complaint needs it.
        failed = self._attempt(binary, *self._set_up(rules, features, False))
        return failed and self._attempt(binary, *self._set_up(rules, features, True))


class _ProgramValidator(Validator):
    def __init__(self, program: ToolProgram) -> None:
        self._program = program
        self._help = cache(lambda: program.run(["--help"])[1])

    def knows(self, feature: str) -> bool:
        relaxation = RELAXATIONS[feature]
        return not relaxation.old_rule or relaxation.flag.encode() in self._help()

    def check(self, binary: bytes, rules: str, features: frozenset[str]) -> Complaint | None:
        flags = [RELAXATIONS[feature].flag for feature in sorted(features)]
        succeeded, _, errors = self._program.run(["--target-env", rules, *flags, "-"], binary)
        if succeeded:
            return None
        found = re.search(r"error: (?:line )?(\d+): (.*)", errors, re.DOTALL)
        return Complaint(found[2].strip(), int(found[1])) if found else Complaint(errors.strip(), 0)


@cache
def _library_validator() -> _LibraryValidator | None:
    library = load_library(ctypes.CDLL, "libSPIRV-Tools-shared.so")
    return _LibraryValidator(library) if library else None


_program_validator = lru_cache(4)(_ProgramValidator)


def find_validator(tools: Tools) -> Validator:
    if "spirv-val" not in tools.named and (validator := _library_validator()):
        tools.used["spirv-val"] = validator.version
        return validator
    return _program_validator(tools.need("spirv-val"))


def optimize(binary: bytes, rules: str, flags: tuple[str, ...], tools: Tools) -> bytes | str:
    """The optimized module, or why there is none."""
    for flag in flags:
        # The flags come from a case file, so none may name a file to read or write.
        is_pass = re.fullmatch(r"-Os?|--[a-z0-9-]+(=[\w:. ]*)?", flag)
        if not is_pass or flag.startswith(("--help", "--version")):
            return f"'{flag}' is not an optimization pass"
    arguments = [f"--target-env={rules}", "--skip-validation", *flags, "-", "-o", "-"]
    succeeded, output, errors = tools.need("spirv-opt").run(arguments, binary)
    if succeeded and output:
        return output
    unknown = re.search(r"Unknown flag '(--[\w-]+)", errors)
    if unknown and unknown[1] in _NEWER_PASSES:
        raise NotSupported(f"this spirv-opt lacks {unknown[1]}: install a newer spirv-tools")
    return errors.strip()
