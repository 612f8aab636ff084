"""Reads and writes operands. Each channel of a register is a word, whatever was last written to it.

Within a block, the channels of TEMP, ADDR and OUT are plain SPIR-V ids. A channel gets a variable only if
it has been written when the block ends. OUT is copied to the stage's outputs at END or EMIT; only in
TESS_CTRL, where invocations see each other's outputs, is it read and written in place.
"""

from collections.abc import Callable, Iterable
from functools import partial

from spvasm.tgsi.builder import Builder
from spvasm.tgsi.ports import Ports
from spvasm.tgsi.program import BUFFERED_FILES, XYZW, Fault, Instruction, Operand, Resource
from spvasm.tgsi.properties import vertices_of
from spvasm.tgsi.resources import Resources
from spvasm.tgsi.semantics import Port
from spvasm.tgsi.values import Value

Channel = tuple[str, int, int]  # file, index, channel


class Registers:
    def __init__(self, builder: Builder, ports: Ports, resources: Resources, has_subroutines: bool) -> None:
        self.builder = builder
        self.program = program = builder.program
        self._ports = ports
        self._resources = resources
        self._storage = "Private" if has_subroutines else "Function"
        self._in_place = ("IN", "SV", "OUT") if program.stage == "TESS_CTRL" else ("IN", "SV")
        self._variables: dict[object, int] = {}
        self._current: dict[Channel, Value] = {}  # what the current block has read or written
        self._unsaved: dict[Channel, None] = {}  # those of them that their variables do not hold yet
        # Until the first block ends, a channel that it has not written is known to be zero.
        self._others_are_zero = not (has_subroutines or builder.literal)
        self._arrays: dict[tuple[str, int], range] = {}  # a register → the indexed array that it lies in
        # A whole file, whose id is 0, comes last and so takes the place of the arrays within it.
        for file, array_id in sorted(program.indexed, reverse=True):
            array = program.arrays[file, array_id] if array_id else self._whole(file)
            self._arrays.update(dict.fromkeys([(file, index) for index in array], array))

    def _whole(self, file: str) -> range:
        declared = self.program.registers[file] if file == "TEMP" else self.program.ports[file]
        return range(max(declared) + 1)

    def flush(self) -> None:
        """Before a block ends: store what it wrote."""
        builder = self.builder
        for channel in self._unsaved:
            builder.function.store(self._variable(channel), builder.cast(self._current[channel], "u"))
        self._unsaved.clear()
        self._others_are_zero = False

    def forget(self) -> None:
        """At the start of a block that the last one does not dominate, whose ids it therefore cannot use."""
        self._current.clear()
        self.builder.casts.clear()

    def _variable(self, channel: Channel) -> int:
        variable = self._variables.get(channel)
        if variable is None:
            builder, (file, index, letter) = self.builder, channel
            name = f"{file}[{index}].{'xyzw'[letter]}"
            variable = self._variables[channel] = self._declare(builder.types["u"], builder.word(0), name)
        return variable

    def _declare(self, held: int, zero: int, name: str) -> int:
        """A literal translation leaves it unset, and names it for the message about that."""
        if self.builder.literal:
            return self._new_variable(held, None, name)
        return self._new_variable(held, zero)

    def _new_variable(self, held: int, initializer: int | None, name: str = "") -> int:
        if self._storage == "Private":
            return self.builder.module.variable("Private", held, initializer, name=name)
        return self.builder.function.variable(held, initializer, name)

    def read(self, operand: Operand, channel: int, kind: str) -> int:
        """A channel of a source, after its swizzle and modifiers. A 64-bit kind takes the next one too."""
        builder = self.builder
        if operand.is_simple:  # a short cut for most operands
            if operand.file == "IMM" and kind == "u":
                return builder.word(self.program.immediates[operand.index][operand.swizzle[channel]])
            held = self._current.get((operand.file, operand.index, operand.swizzle[channel]))
            if held and held[1] == kind:
                return held[0]
        if kind in "dl":
            low, high = (builder.cast(self._fetch(operand, channel + n), "u") for n in (0, 1))
            result = builder.join(kind, low, high)
        else:
            value = self._fetch(operand, channel)
            if kind == "b":
                return builder.cast(value, "b")  # neither modifier changes whether an integer is zero
            result = value[0] if value[1] == kind else builder.cast(value, kind)
        return self.modify(operand, kind, result) if operand.absolute or operand.negate else result

    def modify(self, operand: Operand, kind: str, value: int) -> int:
        """Apply a source's modifiers, which follow the kind of number that the opcode reads."""
        builder = self.builder
        if operand.absolute:
            value = builder.op(kind, "FAbs" if kind in "fd" else "SAbs", value)
        if operand.negate:
            if value in builder.known:
                return builder.word(-builder.known[value])
            value = builder.op(kind, "OpFNegate" if kind in "fd" else "OpSNegate", value)
        return value

    def read_any(self, operand: Operand, channel: int) -> Value:
        """A channel as whatever kind it is. Its modifiers are those of floats."""
        if operand.absolute or operand.negate:
            return self.read(operand, channel, "f"), "f"
        return self._fetch(operand, channel)

    def index(self, base: int, indirect: Operand | None) -> int:
        if indirect is None:
            return self.builder.word(base)
        return self.builder.add(self.read(indirect, 0, "u"), base)

    def _fetch(self, operand: Operand, channel: int) -> Value:
        file, channel = operand.file, operand.swizzle[channel]
        if operand.indirect is None and not operand.has_dimension:
            if file == "IMM":
                return self.program.immediates[operand.index][channel], "k"
            value = self._current.get((file, operand.index, channel))
            if value is not None:
                return value
        if file == "CONST":
            return self._constant(operand, channel), "u"
        if file in self._in_place:
            return self._read_port(operand, channel)
        if operand.indirect:
            return self.builder.function.load(self.builder.types["u"], self._element(operand, channel)), "u"
        return self._held(file, operand.index, channel)

    def _held(self, file: str, index: int, channel: int) -> Value:
        """The value in a channel of TEMP, ADDR or OUT."""
        builder, key = self.builder, (file, index, channel)
        if (file, index) in self._arrays:
            pointer = self._element(Operand("", file, index, XYZW, XYZW), channel)
            return builder.function.load(builder.types["u"], pointer), "u"
        if key not in self._current:
            if self._others_are_zero or file == "NULL":
                return 0, "k"
            self._current[key] = builder.function.load(builder.types["u"], self._variable(key)), "u"
        return self._current[key]

    def _constant(self, operand: Operand, channel: int) -> int:
        index, lane = self.index(operand.index, operand.indirect), self.builder.word(channel)
        return self.with_resource(operand, lambda buffer: [self._resources.constant(buffer, index, lane)])[0]

    def _element(self, operand: Operand, channel: int, storing: bool = False) -> int:
        """A pointer into an array of registers. Each channel is an array of its own, made on first use."""
        builder, program, file = self.builder, self.program, operand.file
        if file == "IMM":
            array = range(len(program.immediates))
        elif operand.indirect:
            array = self._arrays[file, program.arrays[file, operand.array].start if operand.array else 0]
        else:
            array = self._arrays[file, operand.index]
        key = (file, array, channel)
        if key not in self._variables:
            self._variables[key] = self._new_array(file, array, channel)
        index = self.index(operand.index - array.start, operand.indirect)
        index = builder.confine(index, builder.word(len(array)), storing)
        return builder.function.access(self._storage, builder.types["u"], self._variables[key], index)

    def _new_array(self, file: str, array: range, channel: int) -> int:
        builder, module = self.builder, self.builder.module
        held = module.array(builder.types["u"], len(array))
        if file == "IMM":
            words = [builder.word(immediate[channel]) for immediate in self.program.immediates]
            return self._new_variable(held, module.composite(held, words))
        return self._declare(held, module.null(held), f"{file}[{array[0]}..{array[-1]}].{'xyzw'[channel]}")

    def _vertex(self, operand: Operand, port: Port, storing: bool = False) -> int:
        """The first index of a register that has a value for each vertex; 0 for any other."""
        if not port.per_vertex:
            return 0
        count = vertices_of(self.program, port.file)
        if operand.dimension_indirect is None and operand.dimension >= count:
            raise Fault(f"the vertices of {port.file} are numbered from 0 to {count - 1}", operand.text)
        vertex = self.index(operand.dimension, operand.dimension_indirect)
        return self.builder.confine(vertex, self.builder.word(count), storing)

    def _read_port(self, operand: Operand, channel: int) -> Value:
        builder, ports = self.builder, self._ports
        if operand.indirect:
            words = self.with_port(
                operand, lambda port, vertex: [builder.cast(ports.read(port, channel, vertex), "u")]
            )
            return words[0], "u"
        port = self.program.ports[operand.file][operand.index]
        value = ports.read(port, channel, self._vertex(operand, port))
        if operand.file != "OUT" and not port.per_vertex:
            self._current[operand.file, operand.index, channel] = value
        return value

    def with_port(
        self, operand: Operand, action: Callable[[Port, int], list[int]], storing: bool = False
    ) -> list[int]:
        """Act on the port that an operand names and on its vertex. Gives the words that `action` gives."""
        ports = self.program.ports_of(operand)
        vertex = self._vertex(operand, ports[0], storing)
        if operand.indirect is None:
            return action(ports[0], vertex)
        cases = {port.register: partial(action, port, vertex) for port in ports}
        selector = self.index(operand.index, operand.indirect)
        return self.builder.choose(selector, cases, partial(self.builder.missed, storing))

    def with_resource(
        self,
        operand: Operand,
        action: Callable[[Resource], list[int]],
        storing: bool = False,
        eligible: Callable[[Resource], bool] | None = None,
    ) -> list[int]:
        """Act on the resource that an operand names. Gives the words that `action` gives.

        An indirect index, which may differ between invocations, chooses among the `eligible` resources: by
        default, those that are bound.
        """
        if operand.file in BUFFERED_FILES:
            base, indirect = operand.dimension, operand.dimension_indirect
        else:
            base, indirect = operand.index, operand.indirect
        if indirect is None:
            return action(operand.resources[base])
        eligible = eligible or self._resources.is_bound
        cases = {
            index: partial(action, resource)
            for index, resource in operand.resources.items()
            if eligible(resource)
        }
        if not cases:
            raise Fault(f"no {operand.file} register that fits is bound", operand.text)
        return self.builder.choose(self.index(base, indirect), cases, partial(self.builder.missed, storing))

    def write(self, instruction: Instruction, results: Iterable[tuple[int, Value]], which: int = 0) -> None:
        """Put values in channels of a destination. The instruction's sources must all have been read."""
        builder, operand = self.builder, instruction.destinations[which]
        file, index = operand.file, operand.index
        if instruction.saturate and not which and instruction.opcode.result != "d":
            results = [(c, (self.saturate("f", builder.cast(value, "f")), "f")) for c, value in results]
        if file == "NULL":
            return
        if file in self._in_place:
            self.with_port(operand, partial(self._write_port, list(results)), storing=True)
        elif self._arrays and (operand.indirect or (file, index) in self._arrays):
            # Find every pointer before the first store, since the index may lie in this array too.
            stores = [(self._element(operand, c, storing=True), value) for c, value in results]
            for pointer, value in stores:
                builder.function.store(pointer, builder.cast(value, "u"))
        else:
            for channel, value in results:
                key = (file, index, channel)
                self._current[key] = value
                self._unsaved[key] = None

    def _write_port(self, results: list[tuple[int, Value]], port: Port, vertex: int) -> list[int]:
        for channel, value in results:
            self._ports.write(port, channel, value, vertex)
        return []

    def write_words(
        self, instruction: Instruction, words: list[int], swizzled: Operand | None = None
    ) -> None:
        """Write each enabled channel from four words, picked by the swizzle of a resource if one is given."""
        mask = instruction.destinations[0].mask
        self.write(instruction, [(c, (words[swizzled.swizzle[c] if swizzled else c], "u")) for c in mask])

    def export(self, stream: int = 0) -> None:
        """Copy the OUT registers of a vertex stream to the stage's outputs."""
        for port in self.program.ports["OUT"].values():
            if port.stream == stream:
                with self.builder.at(port.offset):
                    self._write_port([(c, self._held("OUT", port.register, c)) for c in XYZW], port, 0)
        if stream == 0:
            self._ports.write_default_point_size()

    def saturate(self, kind: str, value: int) -> int:
        """Clamp to 0..1, with NaN going to 0."""
        builder = self.builder
        capped = builder.op(kind, "FMin", value, builder.constant(kind, 1))
        positive = builder.compare("OpFOrdGreaterThan", value, 0, kind)
        return builder.select(kind, positive, capped, builder.constant(kind, 0))
