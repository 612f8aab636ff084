"""Lets `spvasm` import each of its tools when it is first used, so that a command starts quickly."""

import sys

_HOMES = {"assemble": "assembler", "disassemble": "disassembler", "reflect": "reflection"}


def load(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'spvasm' has no attribute {name!r}")
    tool = getattr(__import__(f"spvasm.{_HOMES[name]}", fromlist=[name]), name)
    setattr(sys.modules["spvasm"], name, tool)
    return tool


def names() -> list[str]:
    return sorted({*vars(sys.modules["spvasm"]), *_HOMES})
