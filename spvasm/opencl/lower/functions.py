"""Statements, calls, and a kernel with the functions that it reaches."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from spvasm.emit import Bug, Function, Loop, Switch, workarounds
from spvasm.errors import Error
from spvasm.opencl import fold, limits, tree
from spvasm.opencl.lower.access import Access
from spvasm.opencl.lower.code import Code, Lanes, Value, word
from spvasm.opencl.lower.expressions import ExpressionLowering
from spvasm.opencl.lower.harmless import is_harmless
from spvasm.opencl.lower.intrinsics import FAMILIES
from spvasm.opencl.lower.origins import NOWHERE, Analyses, Analysis
from spvasm.opencl.lower.regions import Region
from spvasm.opencl.lower.resources import Resources
from spvasm.opencl.parse.library import only_expression
from spvasm.opencl.types import Array, Record, padding_mask


def _exits_only_at_top(loop: tree.Loop) -> bool:
    """Such a loop needs no help against `Bug.LOOP_EXIT_VALUE`."""
    return loop.test is not None and not loop.tests_last and not loop.has_jumps and is_harmless(loop.test)


class KernelLowering:
    def __init__(
        self, resources: Resources, function: tree.Function, mentioned: Iterable[tree.Variable]
    ) -> None:
        self.resources, self.shared = resources, resources.shared
        self.loops = 0  # how many so far, not counting `do ... while (0)`
        self.at = function.at  # the token of the statement in hand, for errors
        self._function = function
        self._mentioned = mentioned
        # The functions lowered so far, each with its size when inlined.
        self._callees: dict[tuple[Analysis, object], tuple[Function, int]] = {}

    def body(self) -> Function:
        resources, kernel = self.resources, self._function
        analyses = Analyses(resources, kernel, self._mentioned)
        origins = [resources.arguments.get(variable) for variable in kernel.parameters]
        arguments = tuple(NOWHERE if each is None else frozenset([each]) for each in origins)
        analysis = analyses.of(kernel, arguments)
        function = self.shared.module.function(name=kernel.name)
        lowering = FunctionLowering(self, function, analysis)
        lowering.mark_line(kernel.at)
        lowering.fill_constants(analyses.variables)
        for variable, origin, parameter in zip(
            kernel.parameters, origins, resources.kernel.parameters, strict=True
        ):
            if origin is not None:
                lowering.bind(variable, [word(origin.base)] if isinstance(origin, Region) else [])
                continue
            access = Access.of_whole(resources.block(parameter.slot)).at(parameter.offset)
            if variable.used:
                lowering.bind(variable, access.read(lowering.code, *self.shared.types.lanes(parameter.type)))
        lowering.block(kernel.body)
        return function

    def is_body(self, analysis: Analysis) -> bool:
        """Whether this is the kernel's own body, which unlike any other function runs only once."""
        return analysis.function is self._function

    def callee(self, analysis: Analysis, call_at: int) -> Function:
        """The function for a call. A literal module has a copy of library code for each calling line."""
        shared, source = self.shared, analysis.function
        calling_line = shared.place_of(call_at)[:2] if source.template and shared.module.literal else None
        key = analysis, calling_line
        if key in self._callees:
            function, size = self._callees[key]
            shared.spend(size)
            return function
        before, at = shared.size(), self.at
        shapes = [shared.types.lanes(parameter.declared.type) for parameter in source.parameters]
        result_lane, result_count = shared.types.lanes(source.result)
        result = shared.types.bundle(result_lane, result_count) if result_count else None
        types = [shared.types.bundle(lane, count) for lane, count in shapes if count]  # an image has no lanes
        function = shared.module.function(result, types, source.name)
        lowering, ids = FunctionLowering(self, function, analysis), iter(function.parameters)
        lowering.mark_line(call_at if source.template else source.at)
        lowering.fill_constants(source.mentioned)
        for parameter, (lane, count) in zip(source.parameters, shapes, strict=True):
            lowering.bind(parameter, lowering.code.unbundle(next(ids), lane, count) if count else [])
        lowering.block(source.body)
        if result and function.block:  # C lets control reach the end, if the caller ignores the value
            if shared.module.literal:
                missing = f"the result of {source.name}, which ended without a return"
                function.return_(lowering.code.undefined(result, missing))
            else:
                function.return_(shared.module.null(result))
        self._callees[key], self.at = (function, shared.size() - before), at
        return function


class FunctionLowering(ExpressionLowering):
    def __init__(self, kernel: KernelLowering, function: Function, analysis: Analysis) -> None:
        super().__init__(Code(function, kernel.shared.types), kernel.resources, analysis)
        self._kernel = kernel
        self._function = function
        self._exits: list[Loop | Switch] = []
        kernel.shared.spend(analysis.function.tokens // 8)  # code that folds away takes time too

    def intrinsic(self, node: tree.Intrinsic) -> Lanes:
        self.resources.shared.spend()
        return FAMILIES[node.family](self, node)

    def invoke(self, call: tree.Call | tree.EachLane, arguments: list[Lanes]) -> Lanes:
        source = call.function
        self.resources.shared.spend(1)
        if inlined := only_expression(source):
            self.bound.update(zip(source.parameters, arguments, strict=True))
            return self.value(inlined)
        callee = self._kernel.callee(self.analysis.callee(call), self.line_at)
        result = self._function.call(callee, *[self.code.bundle(each) for each in arguments if each])
        return self.code.unbundle(result, *self.code.types.lanes(source.result))

    def bind(self, variable: tree.Variable, values: Lanes) -> None:
        """Give a variable its first value."""
        if variable.used and (variable.in_memory or variable.assigned) and values:
            self.store(self.variable_place(variable), values)
        else:
            self.bound[variable] = values

    def fill_constants(self, variables: Iterable[tree.Variable]) -> None:
        """Work out the contents of those that are in the constant address space."""
        for variable in variables:
            if variable.initial is None or not variable.in_memory or variable in self.resources.contents:
                continue
            at = self._kernel.at
            if not self.analysis.function.template:
                self._kernel.at = variable.at
            # The contents are registered first, since an initializer may read its own variable.
            data = self.resources.contents[variable] = self._zeros(variable)
            if self._fill(data, variable.initial):
                raise Error(f"the initializer of {variable.name[:80]} is not constant")
            self._kernel.at = at

    def _zeros(self, variable: tree.Variable) -> bytearray:
        self.resources.region(variable)  # this enforces the limit on all variables together
        return bytearray(variable.declared.type.size)

    def _fill(self, data: bytearray, parts: list[tree.Part]) -> list[tuple[int, Lanes]]:
        """Write the leading constants into `data`. Gives the remaining parts, to be stored in their order."""
        rest: list[tuple[int, Lanes]] = []
        self.resources.shared.spend(len(parts))
        for offset, part in parts:
            values = self.value(part)
            if rest or any(value.constant is None for value in values):
                rest.append((offset, values))
                continue
            for value in values:
                assert value.constant is not None
                size = value.type.size
                bits = fold.to_bits(value.constant, value.type)
                data[offset : offset + size] = bits.to_bytes(size, "little")
                offset += size
        return rest

    def block(self, node: tree.Block | None) -> None:
        own = not self.analysis.function.template
        for at, statement in node.statements if node else ():
            if not self._function.block:
                break
            if own:
                self._kernel.at = at
                self.mark_line(at)
            self.statement(statement)

    def statement(self, node: tree.Statement) -> None:
        if isinstance(node, tree.Expression):
            self.value(node)
        else:
            self._STATEMENTS[type(node)](self, node)

    def _declare(self, node: tree.Declare) -> None:
        variable, parts, type = node.variable, node.parts, node.variable.declared.type
        if self._literal and variable.used and (parts is None or not isinstance(type, (Array, Record))):
            self._forget(variable)
        if parts is None:
            return
        if not isinstance(type, (Array, Record)) or (len(parts) == 1 and parts[0][1].type is type):
            self.bind(variable, self.value(parts[0][1]))
            return
        data, region = self._zeros(variable), self.resources.region(variable)
        rest = self._fill(data, parts)
        self._function.store(
            region.variable(), self.resources.shared.constant_array(data, region.element_size)
        )
        for offset, values in rest:
            self.store((Access.of_whole(region).at(offset), None), values)

    def _forget(self, variable: tree.Variable) -> None:
        """For the reference: make a variable unset again where it is declared, and zero its padding.

        A kernel may copy a struct whose padding it never set.
        """
        in_loop = any(isinstance(each, Loop) for each in self._exits)
        if variable.in_memory:
            region, mask = self.resources.region(variable), padding_mask(variable.declared.type)
            size = region.element_size
            # So large a variable is kept as words, and a word that is set in part would count as unset.
            if len(mask) > limits.CONSTANT_ELEMENTS and variable.declared.type.smallest_part < 4:
                mask = b"\1" * len(mask)
            if in_loop or not self._kernel.is_body(self.analysis) or any(mask):
                values = [
                    0 if any(mask[start : start + size]) else None for start in range(0, len(mask), size)
                ]
                self._function.store(region.variable(), self.resources.shared.array_of(values, size))
        elif in_loop and variable.assigned:
            lane, count = self.code.types.lanes(variable.declared.type)
            unset = self.code.undefined(self.code.types[lane], f"the unset variable {variable.name}")
            self.store(self.variable_place(variable), [Value(lane, unset)] * count)

    def _if(self, node: tree.If) -> None:
        test = self.scalar(node.test)
        if test.constant is not None:
            self.block(node.yes if test.constant else node.no)
            return
        with self._function.if_(test.id) as construct:
            self.block(node.yes)
            if node.no:
                construct.otherwise()
                self.block(node.no)

    def _loop(self, node: tree.Loop) -> None:
        with self._function.loop() as loop:
            self._exits.append(loop)
            may_repeat = not isinstance(node.test, tree.Constant) or node.test.value
            if may_repeat:
                self._kernel.loops += 1
                if not _exits_only_at_top(node) and self.code.module.avoids(Bug.LOOP_EXIT_VALUE):
                    opaque = workarounds.opaque_word(self._function)
                    workarounds.add_idle_exit(loop, opaque, self._kernel.loops)
            if node.test and not node.tests_last:
                loop.break_unless(self.code.id(self.scalar(node.test)))
            self.block(node.body)
            self._exits.pop()
            loop.continuing()
            if node.step and self._function.block:
                self.value(node.step)
            if node.test and node.tests_last and self._function.block:
                loop.repeat_if(self.code.id(self.scalar(node.test)))

    def _switch(self, node: tree.Switch) -> None:
        code, selector = self.code, self.scalar(node.selector)
        labels = [section.values for section in node.sections]
        if selector.type.bits == 64:  # not every driver takes a 64-bit OpSwitch
            wide, selector = selector, word(-1)
            for number, values in enumerate(labels):
                for value in values:
                    matches = code.binary("==", wide, Value(wide.type, 0, value))
                    selector = code.select(matches, word(number), selector)
            labels = [[number] for number in range(len(labels))]
        with self._function.switch(code.id(selector)) as switch:
            self._exits.append(switch)
            for section, values in zip(node.sections, labels, strict=True):
                switch.case([] if section.is_default else values, section.is_default)
                self.block(section.body)
            self._exits.pop()

    def _jump(self, node: tree.Jump) -> None:
        if node.keyword == "break":
            self._exits[-1].break_()
        elif node.keyword == "continue":
            next(each for each in reversed(self._exits) if isinstance(each, Loop)).continue_()
        else:
            values = self.value(node.value) if node.value else []
            self._function.return_(self.code.bundle(values) if values else None)

    _STATEMENTS: ClassVar[dict[type, Callable[["FunctionLowering", Any], None]]] = {
        tree.Declare: _declare,
        tree.Block: block,
        tree.If: _if,
        tree.Loop: _loop,
        tree.Switch: _switch,
        tree.Jump: _jump,
    }
