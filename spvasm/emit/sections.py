"""A module's ids, its layout sections, and what it declares about itself."""

from array import array

from spvasm import grammar
from spvasm.binary import MAGIC, string_words
from spvasm.emit.bugs import Bug


class _Words(dict[str, int]):
    """Maps the names of one kind, such as opcodes, to words, and notes the capabilities that they need."""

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


def append(section: list[int], opcode: str, *operands: int) -> None:
    section.append((len(operands) + 1) << 16 | OPCODES[opcode])
    section += operands


class Sections:
    """Each section is a list of words, so a module can be written in any order."""

    def __init__(self, version: tuple[int, int] = (1, 3), literal: bool = False) -> None:
        self.version = version
        self.literal = literal  # for the reference: the module hides none of its source's faults
        self.bound = 1
        self.capabilities: dict[str, None] = {"Shader": None}
        self.extensions: dict[str, None] = {}
        self.addressing_model = "Logical"
        self.memory_model = "GLSL450"
        self.modes: list[int] = []
        self._strings: dict[str, int] = {}
        self.names: list[int] = []
        self.annotations: list[int] = []
        self.declarations: list[int] = []
        self._imports: dict[str, int] = {}
        self._needs: list[list[str]] = []  # the module needs one capability from each list
        self._enumerants: dict[str, _Words] = {}
        self.opcodes = _Words("Op", self._needs)

    def avoids(self, bug: Bug) -> bool:
        """Whether to step around a driver's bug. The reference has none of them."""
        return not self.literal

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
            if name.startswith("NonSemantic.") and self.version < (1, 6):
                self.extension("SPV_KHR_non_semantic_info")
        return self._imports[name]

    def string(self, text: str) -> int:
        """The id of an OpString."""
        if text not in self._strings:
            self._strings[text] = self.new_id()
        return self._strings[text]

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
                # Prefer core capabilities, which have the lowest numbers. Vulkan forbids these two.
                name = min(
                    choices, key=lambda name: (name in ("Kernel", "Addresses"), table.find(name).value)
                )
                self.capability(name)
                enable(name)

    def _join(self, entry_points: list[int], functions: list[int]) -> bytes:
        if self._needs:
            self._settle_capabilities()
        words = [MAGIC, self.version[0] << 16 | self.version[1] << 8, 0, self.bound, 0]
        for name in self.capabilities:
            append(words, "OpCapability", grammar.enumerant("Capability", name))
        for name in self.extensions:
            append(words, "OpExtension", *string_words(name))
        for name, result in self._imports.items():
            append(words, "OpExtInstImport", result, *string_words(name))
        addressing = grammar.enumerant("AddressingModel", self.addressing_model)
        append(words, "OpMemoryModel", addressing, grammar.enumerant("MemoryModel", self.memory_model))
        words += entry_points + self.modes
        for text, result in self._strings.items():
            append(words, "OpString", result, *string_words(text))
        for section in (self.names, self.annotations, self.declarations, functions):
            words += section
        return array("I", words).tobytes()
