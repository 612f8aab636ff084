"""What the code of a module does with its global variables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import cache, cached_property
from itertools import chain

from spvasm.binary import Words, read_string
from spvasm.operands import FORMS, ID
from spvasm.reflection.index import OP, Index

_ACCESS_CHAINS = (OP["AccessChain"], OP["InBoundsAccessChain"])
# The operands of an instruction that its result may point into.
_SOURCES = {
    **dict.fromkeys(("AccessChain", "InBoundsAccessChain", "CopyObject", "Bitcast"), slice(3, 4)),
    **dict.fromkeys(("PtrAccessChain", "InBoundsPtrAccessChain"), slice(3, 4)),
    **dict.fromkeys(("UntypedAccessChainKHR", "UntypedInBoundsAccessChainKHR"), slice(4, 5)),
    **dict.fromkeys(("UntypedPtrAccessChainKHR", "UntypedInBoundsPtrAccessChainKHR"), slice(4, 5)),
    **dict.fromkeys(("CompositeExtract", "CopyLogical"), slice(3, 4)),
    "CompositeInsert": slice(3, 5),
    "CompositeConstruct": slice(3, None),
    "Select": slice(4, 6),
    "Phi": slice(3, None, 2),
    "FunctionCall": slice(3, 4),  # the function stands for what it returns
}
_MEMORY = 0  # stands for every pointer that is stored anywhere


@cache
def _id_operands(opcode: int) -> slice:
    """Where an instruction may name a variable. A literal with the same number is no use of it."""
    form = FORMS[opcode]
    if form is None:
        return slice(1, None)
    if opcode in (OP["ExtInst"], OP["ExtInstWithForwardRefsKHR"]):
        return slice(5, None)
    if opcode in (OP["Variable"], OP["UntypedVariableKHR"]):
        return slice(4, None)
    end = start = form.first
    state = form.operands
    while state.category == ID:
        if state.rest is state:
            return slice(start, None)
        end, state = end + 1, state.rest
    return slice(start, end)


class Uses:
    def __init__(self, index: Index, variables: Set[int]) -> None:
        self.index = index
        self.variables = frozenset(variables)

    def call_tree(self, entry: int) -> list[int]:
        functions, seen = [entry], {entry}
        for function in functions:
            callees = {call[3] for call in self.index.functions[function].get(OP["FunctionCall"], ())}
            functions += callees - seen
            seen |= callees
        return functions

    def _instructions(self, functions: Iterable[int]) -> Iterator[tuple[int, list[Words]]]:
        """By opcode, the instructions among which a variable's number occurs."""
        for function in functions:
            for opcode, instructions in self.index.functions[function].items():
                if self.variables.isdisjoint(chain.from_iterable(instructions)):
                    continue
                if opcode in (OP["ExtInst"], OP["ExtInstWithForwardRefsKHR"]):
                    instructions = [each for each in instructions if each[3] not in self._non_semantic_sets]
                yield opcode, instructions

    @cached_property
    def _non_semantic_sets(self) -> set[int]:
        imports = self.index.all("ExtInstImport")
        return {each[1] for each in imports if read_string(each, 2)[0].startswith("NonSemantic.")}

    def static(self, functions: Iterable[int]) -> set[int]:
        """The global variables that these functions name, and those that initialize them."""
        used: set[int] = set()
        for opcode, instructions in self._instructions(functions):
            operands = _id_operands(opcode)
            for instruction in instructions:
                used.update(instruction[operands])
        used &= self.variables
        return used.union(*(self.variables.intersection(self.index.definitions[id_][4:]) for id_ in used))

    def member_indices(self, functions: Iterable[int], variable: int, dimensions: int) -> set[int] | None:
        """The ids that pick members of a structure, or of an array of them. None if it is used whole."""
        indices = set()
        for opcode, instructions in self._instructions(functions):
            for instruction in instructions:
                if variable in instruction[_id_operands(opcode)]:
                    if opcode not in _ACCESS_CHAINS or len(instruction) <= 4 + dimensions:
                        return None
                    indices.add(instruction[4 + dimensions])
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
    def _sources(self) -> dict[int, list[int]]:
        index = self.index
        sources: dict[int, list[int]] = defaultdict(list)
        for name, operands in _SOURCES.items():
            for instruction in index.in_functions(name):
                sources[instruction[2]] += instruction[operands]
        for load in index.in_functions("Load"):
            sources[load[2]].append(_MEMORY)
        sources[_MEMORY] += [store[2] for store in index.in_functions("Store")]
        for variable in (*index.all("Variable"), *index.in_functions("Variable")):
            sources[_MEMORY] += variable[4:]
        for function, section in index.functions.items():
            sources[function] += [each[1] for each in section.get(OP["ReturnValue"], ())]
        for call in index.in_functions("FunctionCall"):
            parameters = index.functions[call[3]].get(OP["FunctionParameter"], ())
            for parameter, argument in zip(parameters, call[4:], strict=False):
                sources[parameter[2]].append(argument)
        return sources

    def type_of(self, value: int) -> int:
        return self._local_types.get(value) or self.index.definitions[value][1]

    @cached_property
    def _local_types(self) -> dict[int, int]:
        return {
            instruction[2]: instruction[1]
            for section in self.index.functions.values()
            for opcode, instructions in section.items()
            if (form := FORMS[opcode]) and form.has_type
            for instruction in instructions
        }
