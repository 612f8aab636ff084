"""A module's ids, its layout sections, and what it declares about itself."""

import struct
from array import array

from spvasm import grammar


class _Opcodes(dict[str, int]):
    def __missing__(self, name: str) -> int:
        value = self[name] = grammar.opcode(name)
        return value


OPCODES = _Opcodes()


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

    def new_id(self) -> int:
        result = self.bound
        self.bound = result + 1
        return result

    def capability(self, name: str) -> None:
        """Declare a capability. Repeats cost nothing."""
        self.capabilities[name] = None

    def extension(self, name: str) -> None:
        self.extensions[name] = None

    def enumerant(self, kind: str, name: str) -> int:
        """The operand word of an enumerant; `A|B` for a mask."""
        if "|" in name:
            return sum({self.enumerant(kind, part) for part in name.split("|")})
        return grammar.enumerant(kind, name)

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

    def _join(self, entry_points: list[int], functions: list[int]) -> bytes:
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
