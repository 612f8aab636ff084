"""A module's ids, its layout sections, and what it declares about itself."""

import struct
from array import array

from spvasm import grammar


class _Words(dict[str, int]):
    """The numbers of one kind of name, noting the capabilities of those that are asked for."""

    def __init__(self, kind: str, needs: list[list[str]]) -> None:
        self._table = grammar.table(kind)
        self._needs = needs

    def __missing__(self, name: str) -> int:
        word = 0
        for part in name.split("|"):
            entry = self._table.by_name.get(part) or self._table.find(part)
            word |= entry.value
            if entry.capabilities and "Shader" not in entry.capabilities:
                self._needs.append(entry.capabilities)
        self[name] = word
        return word


# For the instructions that the builder itself writes, which `Shader` covers.
OPCODES = _Words("Op", [])


def string_words(text: str) -> tuple[int, ...]:
    """A literal string as operands."""
    data = text.encode()
    count = len(data) // 4 + 1
    return struct.unpack(f"<{count}I", data.ljust(4 * count, b"\0"))


def append(section: list[int], opcode: str, *operands: int) -> None:
    section.append(len(operands) + 1 << 16 | OPCODES[opcode])
    section += operands


class Sections:
    """Each section is a list of words, so a module can be written in any order."""

    def __init__(self, version: tuple[int, int] = (1, 3)) -> None:
        self.version = version
        self.bound = 1
        self.capabilities: dict[str, None] = {"Shader": None}
        self.extensions: dict[str, None] = {}
        self.addressing_model = "Logical"
        self.memory_model = "GLSL450"
        self.modes: list[int] = []
        self.names: list[int] = []
        self.annotations: list[int] = []
        self.declarations: list[int] = []
        self._imports: dict[str, int] = {}
        self._needs: list[list[str]] = []  # of each list, one capability
        self._enumerants: dict[str, _Words] = {}
        self.opcodes = _Words("Op", self._needs)

    def new_id(self) -> int:
        result = self.bound
        self.bound = result + 1
        return result

    def capability(self, name: str) -> None:
        """Declare a capability. Those of types, opcodes and enumerants are declared unasked."""
        self.capabilities[name] = None

    def extension(self, name: str) -> None:
        self.extensions[name] = None

    def enumerant(self, kind: str, name: str) -> int:
        """The operand word of an enumerant; `A|B` for a mask."""
        if kind not in self._enumerants:
            self._enumerants[kind] = _Words(kind, self._needs)
        return self._enumerants[kind][name]

    def instruction_set(self, name: str) -> int:
        """The id of an imported set of extended instructions."""
        if name not in self._imports:
            self._imports[name] = self.new_id()
        return self._imports[name]

    def name(self, target: int, name: str) -> None:
        append(self.names, "OpName", target, *string_words(name))

    def decorate(self, target: int, decoration: str, *operands: int) -> None:
        append(self.annotations, "OpDecorate", target, self.enumerant("Decoration", decoration), *operands)

    def decorate_member(self, target: int, member: int, decoration: str, *operands: int) -> None:
        word = self.enumerant("Decoration", decoration)
        append(self.annotations, "OpMemberDecorate", target, member, word, *operands)

    def _settle_capabilities(self) -> None:
        """Declare one capability for each use that the declared ones do not enable."""
        table = grammar.table("Capability")
        enabled: set[int] = set()

        def enable(name: str) -> None:
            entry = table.find(name)
            enabled.add(entry.value)
            for implied in entry.capabilities:
                enable(implied)

        for name in self.capabilities:
            enable(name)
        for choices in sorted(self._needs, key=len):
            if enabled.isdisjoint([table.find(name).value for name in choices]):
                # Core capabilities have the lowest numbers; these two are OpenCL's.
                name = min(
                    choices, key=lambda name: (name in ("Kernel", "Addresses"), table.find(name).value)
                )
                self.capability(name)
                enable(name)

    def _join(self, entry_points: list[int], functions: list[int]) -> bytes:
        if self._needs:
            self._settle_capabilities()
        words = [0x07230203, self.version[0] << 16 | self.version[1] << 8, 0, self.bound, 0]
        for name in self.capabilities:
            append(words, "OpCapability", grammar.enumerant("Capability", name))
        for name in self.extensions:
            append(words, "OpExtension", *string_words(name))
        for name, result in self._imports.items():
            append(words, "OpExtInstImport", result, *string_words(name))
        addressing = grammar.enumerant("AddressingModel", self.addressing_model)
        append(words, "OpMemoryModel", addressing, grammar.enumerant("MemoryModel", self.memory_model))
        for section in (entry_points, self.modes, self.names, self.annotations, self.declarations, functions):
            words += section
        return array("I", words).tobytes()
