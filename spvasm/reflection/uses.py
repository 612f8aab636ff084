"""What the code of a module does with its global variables."""

from collections import defaultdict
from collections.abc import Iterable, Set
from functools import cache, cached_property
from itertools import chain

from spvasm import grammar
from spvasm.binary import Words
from spvasm.ir import FunctionScan, Instruction
from spvasm.operands import FORMS, ID
from spvasm.reflection.index import Index

_ACCESS_CHAINS = ("OpAccessChain", "OpInBoundsAccessChain")
_EXTENDED = ("OpExtInst", "OpExtInstWithForwardRefsKHR")
_FIRST, _SECOND, _ALL = slice(0, 1), slice(1, 2), slice(None)
# The operands of an instruction that its result may point into.
_SOURCES = {
    **dict.fromkeys((*_ACCESS_CHAINS, "OpPtrAccessChain", "OpInBoundsPtrAccessChain"), _FIRST),
    **dict.fromkeys(("OpUntypedAccessChainKHR", "OpUntypedInBoundsAccessChainKHR"), _SECOND),
    **dict.fromkeys(("OpUntypedPtrAccessChainKHR", "OpUntypedInBoundsPtrAccessChainKHR"), _SECOND),
    **dict.fromkeys(("OpCopyObject", "OpCopyLogical", "OpBitcast", "OpCompositeExtract"), _FIRST),
    "OpCompositeInsert": slice(0, 2),
    "OpCompositeConstruct": _ALL,
    "OpSelect": slice(1, 3),
    "OpPhi": slice(0, None, 2),
    "OpFunctionCall": _FIRST,  # the function stands for what it returns
}
_MEMORY = 0  # stands for every pointer that is stored anywhere
_MAX_SEARCHES = 64  # for more variables than this, one pass over a function beats a search for each


@cache
def variable_operands(op: str) -> slice:
    """Where an instruction may name a variable. A literal with the same number is no use of it."""
    form = None if op.isdigit() else FORMS[grammar.opcode(op)]
    if form is None:
        return _ALL
    if op in _EXTENDED:
        return slice(2, None)
    if op in ("OpVariable", "OpUntypedVariableKHR"):
        return slice(1, None)
    leading_ids, state = 0, form.operands
    while state.category == ID:
        if state.rest is state:  # any number of ids
            return _ALL
        leading_ids, state = leading_ids + 1, state.rest
    return slice(leading_ids)


class Uses:
    def __init__(self, index: Index, variables: Set[int]) -> None:
        self.index = index
        self.variables = frozenset(variables)

    def call_tree(self, entry: int) -> list[int]:
        functions, seen = [entry], {entry}
        for function in functions:
            calls = self.index.functions[function].with_ops(["OpFunctionCall"])
            callees = {call.operands[0] for call in calls}
            functions += callees - seen
            seen |= callees
        return functions

    def _named_by(self, instruction: Instruction) -> Words:
        """The operands that may be variables. Debug information does not count as a use."""
        if instruction.op in _EXTENDED and instruction.operands[0] in self._non_semantic_sets:
            return ()
        return instruction.operands[variable_operands(instruction.op)]

    def _next_use(
        self, function: FunctionScan, variable: int, after: Instruction | None = None
    ) -> Instruction | None:
        found = function.find(variable, after)
        while found and variable not in self._named_by(found):
            found = function.find(variable, found)
        return found

    @cached_property
    def _non_semantic_sets(self) -> set[int | None]:
        imports = self.index.all("OpExtInstImport")
        return {each.result for each in imports if each.string().startswith("NonSemantic.")}

    def static(self, functions: Iterable[int]) -> set[int]:
        """The global variables that these functions name, and those that initialize them."""
        used: set[int] = set()
        for function in map(self.index.functions.__getitem__, functions):
            candidates = self.variables.intersection(function.words()) - used
            if len(candidates) > _MAX_SEARCHES:
                used |= candidates.intersection(chain(*map(self._named_by, function.instructions())))
            else:
                used.update([each for each in candidates if self._next_use(function, each)])
        initializers = (self.index.definitions[id_].operands[1:] for id_ in used)
        return used.union(*map(self.variables.intersection, initializers))

    def member_indices(self, functions: Iterable[int], variable: int, dimensions: int) -> set[int] | None:
        """The ids that pick members of a structure, or of an array of them. None if it is used whole."""
        indices = set()
        for function in map(self.index.functions.__getitem__, functions):
            use = None
            while use := self._next_use(function, variable, use):
                if use.op not in _ACCESS_CHAINS or len(use.operands) <= 1 + dimensions:
                    return None
                indices.add(use.operands[1 + dimensions])
        return indices

    def origins(self, pointers: list[int]) -> set[int]:
        """The global variables that any of these pointers may point into."""
        seen = set(pointers)
        pending = list(seen)
        for pointer in pending:
            if pointer not in self.variables:
                sources = set(self._sources.get(pointer, ())) - seen
                pending += sources
                seen |= sources
        return seen & self.variables

    @cached_property
    def _sources(self) -> dict[int | None, list[int]]:
        """For each id, those that it may have been made from."""
        index = self.index
        sources: dict[int | None, list[int]] = defaultdict(list)
        for each in index.in_functions(_SOURCES):
            sources[each.result] += each.operands[_SOURCES[each.op]]
        for load in index.in_functions(["OpLoad"]):
            sources[load.result].append(_MEMORY)
        sources[_MEMORY] += [store.operands[1] for store in index.in_functions(["OpStore"])]
        for variable in (*index.all("OpVariable"), *index.in_functions(["OpVariable"])):
            sources[_MEMORY] += variable.operands[1:]
        for id_, function in index.functions.items():
            sources[id_] += [each.operands[0] for each in function.with_ops(["OpReturnValue"])]
        parameters = {
            id_: list(function.with_ops(["OpFunctionParameter"])) for id_, function in index.functions.items()
        }
        for call in index.in_functions(["OpFunctionCall"]):
            callee, *arguments = call.operands
            for parameter, argument in zip(parameters[callee], arguments, strict=False):
                sources[parameter.result].append(argument)
        return sources

    def type_of(self, value: int) -> int:
        if value in self.index.definitions:
            return self.index.definitions[value].type or 0
        return self._local_types[value]

    @cached_property
    def _local_types(self) -> dict[int | None, int]:
        functions = self.index.functions.values()
        return {
            each.result: each.type for function in functions for each in function.instructions() if each.type
        }
