"""Reads `tables.tsv`, which `tools/generate_grammar.py` writes. A table is parsed when first asked for."""

import os

from spvasm.errors import Error, suggestion


class Entry:
    """An opcode, an enumerant or an extended instruction. Few are ever used, so its lists are split late."""

    __slots__ = ("_needs", "_operands", "_since", "aliases", "name", "value")

    def __init__(
        self, name: str, value: str, operands: str = "", aliases: str = "", needs: str = "", since: str = ""
    ) -> None:
        self.name = name
        self.value = int(value)
        self.aliases = aliases.split()
        self._operands, self._needs, self._since = operands, needs, since

    @property
    def operands(self) -> tuple[str, ...]:
        """Their kinds, each perhaps ending in ? or *."""
        return tuple(self._operands.split())

    @property
    def capabilities(self) -> list[str]:
        """Any one of these enables it. For a capability, those that it implies."""
        return self._needs.split()

    @property
    def since(self) -> tuple[int, int]:
        return (int(self._since[0]), int(self._since[2:])) if self._since else (1, 0)


class Table:
    """The opcodes, the enumerants of an operand kind, or the instructions of an extended set."""

    def __init__(self, name: str, category: str, rows: str) -> None:
        self.name = name
        self.is_mask = category == "BitEnum"
        entries = [Entry(*row.split("\t")) for row in rows.splitlines()]
        self.by_value = {entry.value: entry for entry in entries}
        self.by_name = {entry.name: entry for entry in entries}
        self.by_name.update((alias, entry) for entry in entries for alias in entry.aliases)

    def find(self, name: str) -> Entry:
        entry = self.by_name.get(name)
        if entry is None:
            what = "opcode" if self.name == "Op" else self.name.rpartition("/")[2]
            if self.name in extended_sets():
                what = f"{self.name.rstrip('.')} instruction"
            raise Error(f"unknown {what} {name[:100]!r}{suggestion(name, self.by_name)}")
        return entry


_unparsed: dict[str, tuple[str, str]] = {}
_tables: dict[str, Table] = {}


def _sections() -> dict[str, tuple[str, str]]:
    if not _unparsed:
        with open(os.path.join(os.path.dirname(__file__), "tables.tsv"), encoding="utf-8") as file:
            sections = [section.partition("]\n") for section in file.read().split("\n[")[1:]]
        _unparsed.update({head.split()[1]: (head.split()[0], rows) for head, _, rows in sections})
    return _unparsed


def table(name: str) -> Table:
    """The table of "Op", of an operand kind such as "StorageClass", or of a set such as "GLSL.std.450"."""
    found = _tables.get(name)
    if found is None:
        if name not in _sections():
            raise Error(f"the grammar has no table {name!r}{suggestion(name, _sections())}")
        found = _tables[name] = Table(name, *_sections()[name])
    return found


def extended_sets() -> list[str]:
    """The names of the extended instruction sets. One that ends in a dot stands for all its versions."""
    return [name for name, (category, _) in _sections().items() if category == "Instructions"][1:]


def opcode(name: str) -> int:
    """The number of an opcode: `opcode("OpIAdd")`."""
    return table("Op").find(name).value


def enumerant(kind: str, name: str) -> int:
    """The value of an enumerant: `enumerant("StorageClass", "Function")`. A mask may be `A|B`."""
    enumerants = table(kind)
    value = 0
    for part in name.split("|") if enumerants.is_mask else (name,):
        value |= enumerants.find(part).value
    return value


def extended(instruction_set: str, name: str) -> int:
    """The number of an extended instruction: `extended("GLSL.std.450", "Sqrt")`."""
    return table(without_version(instruction_set)).find(name).value


def without_version(instruction_set: str) -> str:
    """The name of the table for an imported set, where one table serves all its versions."""
    family = ".".join(instruction_set.split(".", 3)[:3]) + "."
    for prefix in (family, ".".join(family.split(".")[:2]) + "."):
        if prefix in _sections() and instruction_set.startswith(prefix):
            return prefix
    return instruction_set
