"""SPIR-V and its compilers. Each part is imported when it is first used."""

from spvasm.environments import TARGET_ENVS, header_version, target_version
from spvasm.errors import BinaryError, Error

TYPE_CHECKING = False  # importing `typing` would double the start-up time
if TYPE_CHECKING:
    from spvasm.assembler import assemble
    from spvasm.disassembler import disassemble
    from spvasm.reflection import reflect
else:
    from spvasm.exports import load as __getattr__  # noqa: F401
    from spvasm.exports import names as __dir__  # noqa: F401

__all__ = [
    "TARGET_ENVS",
    "BinaryError",
    "Error",
    "assemble",
    "disassemble",
    "header_version",
    "reflect",
    "target_version",
]
