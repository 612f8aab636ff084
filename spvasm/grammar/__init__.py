"""Khronos's SPIR-V grammar: opcodes, enumerants and extended instructions, by name and by number."""

from spvasm.grammar.lookup import (
    Entry,
    Table,
    enumerant,
    extended,
    extended_sets,
    opcode,
    table,
    without_version,
)

__all__ = ["Entry", "Table", "enumerant", "extended", "extended_sets", "opcode", "table", "without_version"]
