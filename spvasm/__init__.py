"""SPIR-V and its compilers. Each part is imported when it is first used."""

from spvasm.environments import TARGET_ENVS, header_version, target_version
from spvasm.errors import BinaryError, Error

TYPE_CHECKING = False  # importing `typing` would double the start-up time
if TYPE_CHECKING:
    from spvasm.assembler import assemble
    from spvasm.disassembler import disassemble
    from spvasm.reflection import reflect
else:
    _HOMES = {"assemble": "assembler", "disassemble": "disassembler", "reflect": "reflection"}

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'spvasm' has no attribute {name!r}")
        globals()[name] = getattr(__import__(f"spvasm.{_HOMES[name]}", fromlist=[name]), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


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
