"""Sends a compiled program's accesses through variable pointers, which GLSL cannot express.

Any pointer to one of an invocation's own words is as good as any other, so the program stays defined
whichever of them an access ends up with.
"""

from itertools import count
from random import Random

from spvasm import grammar, ir
from vkrunner.triage.fuzz.statements import OWN_WORDS
from vkrunner.triage.reduce.spirv.module import EditedModule

_FUNCTION = grammar.enumerant("StorageClass", "Function")


def with_variable_pointers(module: EditedModule, random: Random, in_workgroup: bool) -> str:
    """The assembly of a module whose `dst`, and perhaps `tile`, is reached through variable pointers."""
    capability = "VariablePointers" if in_workgroup else "VariablePointersStorageBuffer"
    module.parsed.declare(
        ir.Instruction("OpCapability", None, None, (grammar.enumerant("Capability", capability),))
    )
    names = {each.string(1): each.operands[0] for each in module.parsed.declarations if each.op == "OpName"}
    for variable in [each for each in module.parsed.declarations if each.op == "OpVariable"]:
        is_dst = module.definitions[variable.type or 0].operands[1] == names.get("Dst")
        if is_dst or (in_workgroup and variable.result == names.get("tile")):
            for function in list(module.parsed.functions):
                sets_up_tile = not is_dst and function.id == names["main"]
                rewriter = _Rewriter(module, random, function)
                rewriter.rewrite(variable.result or 0, OWN_WORDS if sets_up_tile else 0, may_step=is_dst)
    return module.text()


class _Rewriter:
    def __init__(self, module: EditedModule, random: Random, function: ir.Function) -> None:
        self._module, self._random, self._function = module, random, function
        self._code: list[ir.Instruction] = []
        self._cursor = 0  # a variable that holds an earlier pointer
        self._uint = module.declared("OpTypeInt", None, 32, 0)
        self._bool = module.declared("OpTypeBool", None)

    def _add(self, op: str, type_id: int | None, *operands: int) -> int:
        result = self._module.parsed.new_id() if type_id or op == "OpLabel" else None
        self._code.append(ir.Instruction(op, type_id, result, operands))
        return result or 0

    def _number(self, value: int) -> int:
        return self._module.number(self._uint, value)

    def rewrite(self, variable: int, spared: int, may_step: bool) -> None:
        """The first `spared` accesses stay as they are."""
        numbers = count()
        variables: list[ir.Instruction] = []
        ways = [self._selected, self._returned, self._remembered]
        if may_step:
            ways.append(self._stepped)
        for block in self._function.blocks:
            self._code = []
            for each in block.instructions:
                self._code.append(each)
                if each.op != "OpAccessChain" or each.operands[0] != variable or next(numbers) < spared:
                    continue
                result, each.result = each.result, self._module.parsed.new_id()
                if not self._cursor and block is self._function.blocks[0]:
                    self._cursor = self._module.parsed.new_id()
                    holder = self._module.declared("OpTypePointer", None, _FUNCTION, each.type or 0)
                    variables.append(ir.Instruction("OpVariable", holder, self._cursor, (_FUNCTION,)))
                    self._add("OpStore", None, self._cursor, each.result)
                rerouted = self._random.choice(ways)(each)
                self._code.append(ir.Instruction("OpCopyObject", each.type, result, (rerouted,)))
            block.instructions = self._code
        self._function.blocks[0].instructions[:0] = variables

    def _neighbour(self, chain: ir.Instruction) -> tuple[int, int]:
        """A pointer to another of its words, and a condition that differs between invocations."""
        *path, index = chain.operands
        other = self._add("OpBitwiseXor", self._uint, index, self._number(self._random.randint(1, 3)))
        bit = self._add("OpBitwiseAnd", self._uint, index, self._number(self._random.choice((1, 4, 8))))
        condition = self._add("OpIEqual", self._bool, bit, self._number(0))
        return self._add("OpAccessChain", chain.type, *path, other), condition

    def _selected(self, chain: ir.Instruction) -> int:
        other, condition = self._neighbour(chain)
        return self._add("OpSelect", chain.type, condition, chain.result or 0, other)

    def _remembered(self, chain: ir.Instruction) -> int:
        """The pointer of the last such access, perhaps from an earlier turn of a loop."""
        if not self._cursor:
            return chain.result or 0
        earlier = self._add("OpLoad", chain.type, self._cursor)
        self._add("OpStore", None, self._cursor, chain.result or 0)
        return earlier

    def _stepped(self, chain: ir.Instruction) -> int:
        """From the buffer's first word."""
        stride = (chain.type or 0, grammar.enumerant("Decoration", "ArrayStride"), 4)
        decoration = ir.Instruction("OpDecorate", None, None, stride)
        if decoration not in self._module.parsed.declarations:
            self._module.parsed.declare(decoration)
        *path, index = chain.operands
        first = self._add("OpAccessChain", chain.type, *path, self._number(0))
        return self._add("OpPtrAccessChain", chain.type, first, index)

    def _returned(self, chain: ir.Instruction) -> int:
        other, condition = self._neighbour(chain)
        chooser = self._chooser(chain.type or 0)
        return self._add("OpFunctionCall", chain.type, chooser, condition, chain.result or 0, other)

    def _chooser(self, pointer: int) -> int:
        """A new function that returns one of two pointers, by a branch."""
        parsed, parameter_types = self._module.parsed, (self._bool, pointer, pointer)
        signature = self._module.declared("OpTypeFunction", None, pointer, *parameter_types)
        name, condition, first, second, start, taken, merge = (parsed.new_id() for _ in range(7))

        def block(label: int, *code: tuple[str, tuple[int, ...]]) -> ir.Block:
            instructions = [ir.Instruction(op, None, None, operands) for op, operands in code]
            return ir.Block(ir.Instruction("OpLabel", None, label, ()), instructions)

        parameters = zip(parameter_types, (condition, first, second), strict=True)
        function = ir.Function(
            ir.Instruction("OpFunction", pointer, name, (0, signature)),
            [ir.Instruction("OpFunctionParameter", type_id, id_, ()) for type_id, id_ in parameters],
            [
                block(
                    start,
                    ("OpSelectionMerge", (merge, 0)),
                    ("OpBranchConditional", (condition, taken, merge)),
                ),
                block(taken, ("OpReturnValue", (first,))),
                block(merge, ("OpReturnValue", (second,))),
            ],
            [ir.Instruction("OpFunctionEnd", None, None, ())],
        )
        parsed.functions.append(function)
        return name
