"""A function: its variables, and short ways to write common instructions and control flow."""

from collections.abc import Iterable, Sequence
from functools import cache

from spvasm import grammar
from spvasm.emit.blocks import Blocks
from spvasm.emit.flow import If, Loop, Switch
from spvasm.emit.sections import OPCODES, append
from spvasm.emit.variables import Variables

_extended = cache(grammar.extended)


class Function(Blocks):
    def __init__(self, module: Variables, result_type: int, parameters: Sequence[int]) -> None:
        self.result_type = result_type
        self.id = module.new_id()
        self.parameters = [module.new_id() for _ in parameters]
        super().__init__(module, first_block=module.new_id())
        signature = module.intern("OpTypeFunction", None, result_type, *parameters)
        self._returns_value = result_type != module.void()
        self._head: list[int] = []
        append(self._head, "OpFunction", result_type, self.id, 0, signature)
        for parameter_type, parameter in zip(parameters, self.parameters, strict=True):
            append(self._head, "OpFunctionParameter", parameter_type, parameter)
        append(self._head, "OpLabel", self.block)

    def ext(self, name: str, result_type: int, *operands: int, instruction_set: str = "GLSL.std.450") -> int:
        """An extended instruction, such as `Sqrt`."""
        imported = self.module.instruction_set(instruction_set)
        return self.op("OpExtInst", result_type, imported, _extended(instruction_set, name), *operands)

    def decorate(self, result: int, decoration: str, *operands: int) -> None:
        """Decorate a result of the current block, unless it was dropped as unreachable."""
        if self.block:
            self.module.decorate(result, decoration, *operands)

    def forbid(self, condition: int, fault: str) -> None:
        """For a literal module: the behaviour is undefined where the condition holds. `fault` says why."""
        if self.block:
            allowed = self.op("OpLogicalNot", self.module.boolean(), condition)
            self.module.name(allowed, fault)  # the reference shows it
            self.module.extension("SPV_KHR_expect_assume")
            self.do("OpAssumeTrueKHR", allowed)

    def variable(self, pointee: int, initializer: int | None = None, name: str = "") -> int:
        """A Function variable, at any time. A constant `initializer` applies once, on entry."""
        module = self.module
        pointer, result = module.pointer("Function", pointee), module.new_id()
        storage = module.enumerant("StorageClass", "Function")
        operands = (storage, initializer) if initializer else (storage,)
        append(self._head, "OpVariable", pointer, result, *operands)
        if name:
            module.name(result, name)
        return result

    def load(self, result_type: int, pointer: int) -> int:
        return self.op("OpLoad", result_type, pointer)

    def store(self, pointer: int, value: int) -> None:
        self.code += (3 << 16 | OPCODES["OpStore"], pointer, value)

    def access(self, storage: str, pointee: int, base: int, *indices: int) -> int:
        """A pointer to a part of `base`. The indices are ids."""
        return self.op("OpAccessChain", self.module.pointer(storage, pointee), base, *indices)

    def element(self, buffer: int, element_type: int, index: int) -> int:
        """A pointer into a `Module.storage_buffer`."""
        first_member = self.module.constant(self.module.uint(), 0)
        return self.access("StorageBuffer", element_type, buffer, first_member, index)

    def builtin(self, name: str, result_type: int | None = None) -> int:
        """The value of a built-in input: three uints unless `result_type` says otherwise."""
        result_type = result_type or self.module.vector(self.module.uint(), 3)
        return self.load(result_type, self.module.builtin(name, result_type))

    def call(self, function: "Function", *arguments: int) -> int:
        return self.op("OpFunctionCall", function.result_type, function.id, *arguments)

    def phi(self, result_type: int, sources: Iterable[tuple[int, int]]) -> int:
        """First in a block. A source is (value, the `block` it comes from); block 0 is left out."""
        operands = [word for value, block in sources if block for word in (value, block)]
        return self.op("OpPhi", result_type, *operands)

    def if_(self, condition: int) -> If:
        return If(self, condition)

    def loop(self, control: str = "None") -> Loop:
        return Loop(self, control)

    def switch(self, selector: int, bits: int = 32) -> Switch:
        return Switch(self, selector, bits)

    def return_(self, value: int | None = None) -> None:
        if value is None:
            self.terminate("OpReturn")
        else:
            self.terminate("OpReturnValue", value)

    def write(self, words: list[int]) -> None:
        """Add the finished function to a module's words."""
        words += self._head
        words += self._body
        if self.block:
            append(words, "OpUnreachable" if self._returns_value else "OpReturn")
        append(words, "OpFunctionEnd")
