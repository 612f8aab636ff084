"""Finds the origins of each value: the regions that a pointer may be in, or the images or samplers it may be.

A variable's origins are those of all that is ever assigned to it, whatever the order of the statements.
A pointer that was loaded from memory or made from an integer may be anywhere in its address space.
A function is analysed, and then lowered, once for each combination of origins that it is called with.
"""

from collections.abc import Iterable

from spvasm.opencl import tree
from spvasm.opencl.lower.resources import Origin, Resources
from spvasm.opencl.parse.library import with_body
from spvasm.opencl.types import SAMPLER, Pointer, Type, is_handle

Origins = frozenset[Origin]
NOWHERE: Origins = frozenset()
# If origins still grow after this many passes over a function, its pointers are taken to be anywhere.
_MOST_PASSES = 6


class Analyses:
    """The analyses of all functions that one kernel reaches."""

    def __init__(
        self, resources: Resources, kernel: tree.Function, mentioned: Iterable[tree.Variable]
    ) -> None:
        self.resources = resources
        functions, variables = [kernel], dict.fromkeys(mentioned)
        seen = {kernel}
        for function in functions:
            resources.shared.spend((len(function.mentioned) + len(function.callees)) // 8)
            variables |= function.mentioned
            functions += [callee for callee in function.callees if callee not in seen]
            seen.update(function.callees)
        self.variables = [variable for variable in variables if variable.in_memory]
        resources.shared.spend(len(variables))
        self._spaces: dict[str, Origins] = {}
        self._done: dict[tuple[tree.Function, tuple[Origins, ...]], Analysis] = {}

    def anywhere(self, type: Type) -> Origins:
        space = type.to.space if isinstance(type, Pointer) else ""
        if space not in self._spaces:
            found: list[Origin] = [
                self.resources.region(each) for each in self.variables if each.declared.space == space
            ]
            for variable, origin in self.resources.arguments.items():
                if isinstance(variable.declared.type, Pointer) and variable.declared.type.to.space == space:
                    found.append(origin)
            self._spaces[space] = frozenset(found)
        return self._spaces[space]

    def of(self, function: tree.Function, arguments: tuple[Origins, ...]) -> "Analysis":
        key = function, arguments
        if key not in self._done:
            self._done[key] = Analysis(self, with_body(function), arguments)
        return self._done[key]


class Analysis:
    """The origins within one function, for one combination of its arguments' origins."""

    def __init__(self, analyses: Analyses, function: tree.Function, arguments: tuple[Origins, ...]) -> None:
        self._analyses = analyses
        self.function = function
        # What each variable may hold. None stands for the function's result.
        self._held: dict[tree.Variable | None, Origins] = {}
        self._held.update(zip(function.parameters, arguments, strict=True))
        passes, changed = 0, True
        while changed:
            passes, changed = passes + 1, False
            analyses.resources.shared.spend(len(function.flows) + 1)
            for variable, value in function.flows:
                before, arriving = self._held.get(variable, NOWHERE), self.origins(value)
                analyses.resources.shared.spend((len(before) + len(arriving)) // 16)
                if not arriving <= before:
                    self._held[variable], changed = before | arriving, True
            if changed and passes == _MOST_PASSES:
                for variable, value in function.flows:
                    self._held[variable] = self._held.get(variable, NOWHERE) | analyses.anywhere(value.type)

    def callee(self, call: tree.Call | tree.EachLane) -> "Analysis":
        arguments = tuple(
            self.origins(each) if isinstance(each.type, Pointer) or is_handle(each.type) else NOWHERE
            for each in call.arguments
        )
        return self._analyses.of(call.function, arguments)

    def origins(self, node: tree.Expression) -> Origins:
        while True:
            if isinstance(node, tree.Advance):
                node = node.pointer
            elif isinstance(node, tree.Name) and node.variable.same_as:
                node = node.variable.same_as
            elif isinstance(node, tree.Name) and not node.variable.in_memory:
                return self._held.get(node.variable, NOWHERE)
            elif isinstance(node, tree.Convert) and isinstance(node.operand.type, Pointer):
                node = node.operand
            elif isinstance(node, tree.Address):
                return frozenset([self._analyses.resources.region(node.variable)])
            elif isinstance(node, (tree.Assign, tree.Then)):
                node = node.value
            elif isinstance(node, tree.Previous):
                node = node.target
            elif isinstance(node, tree.Choice):
                either = self.origins(node.yes) | self.origins(node.no)
                self._analyses.resources.shared.spend(len(either) // 16)
                return either
            elif isinstance(node, tree.Call):
                return self.callee(node)._held.get(None, NOWHERE)
            elif isinstance(node, tree.Constant) and node.type is SAMPLER:
                return frozenset([self._analyses.resources.literal_sampler(int(node.value))])
            elif isinstance(node, tree.Constant):
                return NOWHERE
            else:
                return self._analyses.anywhere(node.type)
