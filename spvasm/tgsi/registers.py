"""The registers that hold values. Each channel is a word, whatever was last written to it.

Within a block, channels are SPIR-V ids. A channel gets a variable only if it is live at a block's end.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from spvasm.tgsi.program import Instruction, Operand
from spvasm.tgsi.values import Value

if TYPE_CHECKING:
    from spvasm.tgsi.context import Context

# A semantic → its built-in, and how many words that has.
_BUILT_INS = {
    "THREAD_ID": ("LocalInvocationId", 3),
    "BLOCK_ID": ("WorkgroupId", 3),
    "GRID_SIZE": ("NumWorkgroups", 3),
    "SUBGROUP_SIZE": ("SubgroupSize", 1),
    "SUBGROUP_INVOCATION": ("SubgroupLocalInvocationId", 1),
} | {
    f"SUBGROUP_{order.upper()}_MASK": (f"Subgroup{order}Mask", 4) for order in ("Eq", "Ge", "Gt", "Le", "Lt")
}
SYSTEM_VALUES = (*_BUILT_INS, "BLOCK_SIZE", "WORK_DIM")

Channel = tuple[str, int, int]  # file, index, channel


class Registers:
    def __init__(self, context: Context, private: bool) -> None:
        """`private`: several functions share the registers."""
        self.context = context
        self.program = program = context.program
        self._storage = "Private" if private else "Function"
        self._variables: dict[object, int] = {}
        self._current: dict[Channel, Value] = {}
        self._dirty: dict[Channel, None] = {}
        self._untouched = not private  # no variable has been stored to yet, and no loop entered
        self._arrays: dict[int, range] = {}  # the index of a TEMP → the array that it lies in
        if 0 in program.indexed:
            arrays = {range(program.registers["TEMP"].lasts[-1] + 1)}
        else:
            arrays = {program.arrays[array] for array in program.indexed}
        for array in arrays:
            self._arrays.update(dict.fromkeys(array, array))

    def flush(self) -> None:
        """Before a block ends: store what it wrote."""
        context = self.context
        for channel in self._dirty:
            context.function.store(self._variable(channel), context.cast(self._current[channel], "u"))
        self._dirty.clear()
        self._untouched = False

    def forget(self) -> None:
        """At the start of a block that the last one does not dominate."""
        self._current.clear()
        self.context.casts.clear()

    def _variable(self, key: object, length: int = 0, initializer: int = 0) -> int:
        variable = self._variables.get(key)
        if variable is None:
            context = self.context
            module, word = context.module, context.types["u"]
            held = module.array(word, length) if length else word
            initializer = initializer or (module.null(held) if length else context.word(0))
            if self._storage == "Private":
                variable = module.variable("Private", held, initializer)
            else:
                variable = context.function.variable(held, initializer)
            self._variables[key] = variable
        return variable

    def read(self, operand: Operand, channel: int, kind: str) -> int:
        """A channel of a source, after its swizzle and modifiers. A 64-bit kind takes the next one too."""
        context = self.context
        if kind in "dl":
            low, high = (context.cast(self._fetch(operand, channel + n), "u") for n in (0, 1))
            result = context.join(kind, low, high)
        else:
            value = self._fetch(operand, channel)
            if kind == "b" and (operand.absolute or operand.negate):
                return context.cast(value, "b")  # as integer operations, neither makes or unmakes a zero
            result = value[0] if value[1] == kind else context.cast(value, kind)
        if operand.absolute:
            result = context.op(kind, "FAbs" if kind in "fd" else "SAbs", result)
        if operand.negate:
            if result in context.known:
                return context.word(-context.known[result])
            result = context.op(kind, "OpFNegate" if kind in "fd" else "OpSNegate", result)
        return result

    def read_any(self, operand: Operand, channel: int) -> Value:
        """A channel as whatever it is. Its modifiers are those of floats."""
        if operand.absolute or operand.negate:
            return self.read(operand, channel, "f"), "f"
        return self._fetch(operand, channel)

    def index(self, base: int, indirect: Operand | None) -> int:
        if indirect is None:
            return self.context.word(base)
        return self.context.add(self.read(indirect, 0, "u"), base)

    def _fetch(self, operand: Operand, channel: int) -> Value:
        file, channel = operand.file, operand.swizzle[channel]
        if operand.indirect is None:
            if file == "IMM":
                return self.program.immediates[operand.index][channel], "k"
            value = self._current.get((file, operand.index, channel))
            if value is not None:
                return value
        context, key = self.context, (file, operand.index, channel)
        if file == "CONST":
            return self._constant(operand, channel), "u"
        if operand.indirect or (file == "TEMP" and operand.index in self._arrays):
            return context.function.load(context.types["u"], self._element(operand, channel)), "u"
        if file == "SV":
            value = self._system_value(self.program.system_values[operand.index], channel)
        elif self._untouched:
            value = 0, "k"
        else:
            value = context.function.load(context.types["u"], self._variable(key)), "u"
        self._current[key] = value
        return value

    def _constant(self, operand: Operand, channel: int) -> int:
        context = self.context
        index = self.index(operand.index, operand.indirect)
        resources, lane = context.resources, context.word(channel)
        return resources.each(operand, lambda resource: [resources.constant(resource, index, lane)])[0]

    def _element(self, operand: Operand, channel: int, storing: bool = False) -> int:
        """A pointer into an array of registers. Each channel is an array of its own, made on first use."""
        context, program = self.context, self.program
        if operand.file == "IMM":
            array = range(len(program.immediates))
            if ("IMM", channel) not in self._variables:
                words = [context.word(immediate[channel]) for immediate in program.immediates]
                table = context.module.composite(context.module.array(context.types["u"], len(words)), words)
                self._variable(("IMM", channel), len(words), table)
            variable = self._variables["IMM", channel]
        else:
            member = program.arrays[operand.array][0] if operand.array else 0
            array = self._arrays[member if operand.indirect else operand.index]
            variable = self._variable((array, channel), len(array))
        index = self.index(operand.index - array.start, operand.indirect)
        index = context.confine(index, context.word(len(array)), storing)
        return context.function.access(self._storage, context.types["u"], variable, index)

    def _system_value(self, semantic: str, channel: int) -> Value:
        context = self.context
        if semantic == "WORK_DIM":
            return context.parameter("work dimensions", context.options.work_dim, 3), "u"
        built_in, count = _BUILT_INS.get(semantic, ("", 3))
        if channel == count == 3:
            return int(semantic.endswith("_SIZE")), "k"
        if semantic == "BLOCK_SIZE":
            return context.block_size(channel), "u"
        if semantic.startswith("SUBGROUP"):
            context.use_subgroups()
        value = context.function.builtin(built_in, context.types[f"u{count}"])
        return value if count == 1 else context.op("u", "OpCompositeExtract", value, channel), "u"

    def write(self, instruction: Instruction, results: Iterable[tuple[int, Value]], which: int = 0) -> None:
        """Put values in channels of a destination. Its sources must all have been read."""
        context, operand = self.context, instruction.destinations[which]
        file, index = operand.file, operand.index
        if instruction.saturate and not which and instruction.opcode.result != "d":
            results = [(c, (self.saturate("f", context.cast(value, "f")), "f")) for c, value in results]
        if file == "NULL":
            return
        if operand.indirect or (file == "TEMP" and index in self._arrays):
            # The index may lie in the array too.
            stores = [(self._element(operand, c, storing=True), value) for c, value in results]
            for pointer, value in stores:
                context.function.store(pointer, context.cast(value, "u"))
            return
        for channel, value in results:
            key = (file, index, channel)
            self._current[key] = value
            self._dirty[key] = None

    def write_words(
        self, instruction: Instruction, words: list[int], swizzled: Operand | None = None
    ) -> None:
        """Write each enabled channel from four words, picked by the swizzle of a resource if one is given."""
        mask = instruction.destinations[0].mask
        self.write(instruction, [(c, (words[swizzled.swizzle[c] if swizzled else c], "u")) for c in mask])

    def saturate(self, kind: str, value: int) -> int:
        """Clamp to 0..1, with NaN going to 0."""
        context = self.context
        capped = context.op(kind, "FMin", value, context.constant(kind, 1))
        positive = context.compare("OpFOrdGreaterThan", value, 0, kind)
        return context.select(kind, positive, capped, context.constant(kind, 0))
