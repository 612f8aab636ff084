"""A module's ids, its layout sections, and what it declares about itself."""

from array import array
from functools import cache

from spvasm import grammar
from spvasm.binary import MAGIC, string_words
from spvasm.emit.bugs import Bug

Choices = tuple[str, ...]  # capabilities, of which a module needs any one


@cache
def _look_up(kind: str, name: str) -> tuple[int, tuple[Choices, ...]]:
    """The word of an opcode, an enumerant or a mask `A|B`, and what it needs beyond `Shader`."""
    word, needs = 0, []
    for part in name.split("|"):
        entry = grammar.table(kind).find(part)
        word |= entry.value
        if entry.capabilities and "Shader" not in entry.capabilities:
            needs.append(tuple(entry.capabilities))
    return word, tuple(needs)


def _enabled_by(capability: str) -> set[int]:
    """Its own number, and those of all the capabilities that it implies."""
    entry = grammar.table("Capability").find(capability)
    return {entry.value}.union(*map(_enabled_by, entry.capabilities))


def _preference(capability: str) -> tuple[bool, int]:
    """Least for a core capability, since those have the lowest numbers."""
    is_forbidden_by_vulkan = capability in ("Kernel", "Addresses")
    return is_forbidden_by_vulkan, _word("Capability", capability)


def _word(kind: str, name: str) -> int:
    return _look_up(kind, name)[0]


class _Words(dict[str, int]):
    """Maps the names of one kind, such as opcodes, to words, and notes the capabilities that they need."""

    def __init__(self, kind: str, needs: list[Choices]) -> None:
        self._kind = kind
        self._needs = needs

    def __missing__(self, name: str) -> int:
        word, needs = _look_up(self._kind, name)
        self._needs += needs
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
        self.modes: list[int] = []
        self._strings: dict[str, int] = {}
        self.names: list[int] = []
        self.annotations: list[int] = []
        self.declarations: list[int] = []
        self._imports: dict[str, int] = {}
        self._needs: list[Choices] = []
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
        enabled = set[int]().union(*map(_enabled_by, self.capabilities))
        for choices in sorted(self._needs, key=len):
            if enabled.isdisjoint(_word("Capability", name) for name in choices):
                name = min(choices, key=_preference)
                self.capability(name)
                enabled |= _enabled_by(name)

    def _join(self, entry_points: list[int], functions: list[int]) -> bytes:
        if self._needs:
            self._settle_capabilities()
        words = [MAGIC, self.version[0] << 16 | self.version[1] << 8, 0, self.bound, 0]
        for name in self.capabilities:
            append(words, "OpCapability", _word("Capability", name))
        for name in self.extensions:
            append(words, "OpExtension", *string_words(name))
        for name, result in self._imports.items():
            append(words, "OpExtInstImport", result, *string_words(name))
        append(words, "OpMemoryModel", _word("AddressingModel", "Logical"), _word("MemoryModel", "GLSL450"))
        words += entry_points + self.modes
        for text, result in self._strings.items():
            append(words, "OpString", result, *string_words(text))
        for section in (self.names, self.annotations, self.declarations, functions):
            words += section
        return array("I", words).tobytes()
