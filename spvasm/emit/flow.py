"""Structured control flow. Close each construct with `end()`, or use it in a `with` statement."""

from collections.abc import Iterable
from typing import Self

from spvasm.emit.blocks import Blocks
from spvasm.emit.sections import append


class Construct:
    """Owns a merge block, and knows whether control can reach it."""

    def __init__(self, function: Blocks) -> None:
        self.function = function
        self.origin = function.block  # the block that it was opened in, for phis; 0 if unreachable
        self.merge = function.module.new_id()
        self._reached: set[int] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if kind is None:
            self.end()

    def end(self) -> None:
        if self.origin:
            self.function.begin(self.merge)
            if self.merge not in self._reached:
                self.function.terminate("OpUnreachable")

    def _jump(self, target: int) -> None:
        if self.function.block:
            self._reached.add(target)
            self.function.terminate("OpBranch", target)

    def _begin(self, label: int) -> None:
        if self.origin:
            self.function.begin(label)


class If(Construct):
    """What follows runs where the condition holds, and after `otherwise()` where it does not."""

    def __init__(self, function: Blocks, condition: int) -> None:
        super().__init__(function)
        then = function.module.new_id()
        function.do("OpSelectionMerge", self.merge, 0)
        self._code = function.code
        function.terminate("OpBranchConditional", condition, then, self.merge)
        self._false_target: int | None = len(self._code) - 1
        self._begin(then)

    def otherwise(self) -> None:
        if self._false_target is None:
            raise ValueError("otherwise() was already called")
        self._jump(self.merge)
        label = self._code[self._false_target] = self.function.module.new_id()
        self._false_target = None
        self._begin(label)

    def end(self) -> None:
        self._jump(self.merge)
        if self._false_target is not None:
            self._reached.add(self.merge)
        super().end()


class Loop(Construct):
    """Repeats until something leaves it. Values that change between rounds live in variables."""

    def __init__(self, function: Blocks, control: str) -> None:
        super().__init__(function)
        module = function.module
        self._header, body, self._continue = module.new_id(), module.new_id(), module.new_id()
        self._continuing = False
        self._jump(self._header)
        self._begin(self._header)
        function.do("OpLoopMerge", self.merge, self._continue, module.enumerant("LoopControl", control))
        self._jump(body)
        self._begin(body)

    def break_(self) -> None:
        self._jump(self.merge)

    def continue_(self) -> None:
        self._jump(self._continue)

    def break_if(self, condition: int) -> None:
        rest = self.function.module.new_id()
        self._fork(condition, self.merge, rest, rest)

    def break_unless(self, condition: int) -> None:
        rest = self.function.module.new_id()
        self._fork(condition, rest, self.merge, rest)

    def _fork(self, condition: int, if_true: int, if_false: int, rest: int) -> None:
        if self.function.block:
            self._reached.add(self.merge)
            self.function.terminate("OpBranchConditional", condition, if_true, if_false)
            self.function.begin(rest)

    def continuing(self) -> None:
        """What follows runs between rounds, like the third part of a `for`. It must not jump or return."""
        self._continuing = True
        self._jump(self._continue)
        self._begin(self._continue)
        if self._continue not in self._reached:
            self._jump(self._header)

    def repeat_if(self, condition: int) -> None:
        """Last in the `continuing` part: the test of C's `do`-`while`."""
        if self.function.block:
            self._reached.add(self.merge)
            self.function.terminate("OpBranchConditional", condition, self._header, self.merge)

    def end(self) -> None:
        if not self._continuing:
            self.continuing()
        self._jump(self._header)
        super().end()


class Switch(Construct):
    """As in C: a case falls through to the next unless it calls `break_()`."""

    def __init__(self, function: Blocks, selector: int, bits: int) -> None:
        super().__init__(function)
        function.do("OpSelectionMerge", self.merge, 0)
        self._selector = selector
        self._bits = bits
        self._default = self.merge
        self._targets: list[int] = []
        # OpSwitch lists the cases, so it is put in at the end.
        self._code, self._position = function.code, len(function.code)
        function.block, function.code = 0, []

    def case(self, values: Iterable[int] = (), default: bool = False) -> None:
        """Start the code for these values. Those of a narrow signed selector must be sign-extended."""
        label = self.function.module.new_id()
        for value in values:
            self._targets += [value >> shift & 0xFFFFFFFF for shift in range(0, self._bits, 32)]
            self._targets.append(label)
        if default:
            self._default = label
        self._jump(label)
        self._begin(label)

    def break_(self) -> None:
        self._jump(self.merge)

    def end(self) -> None:
        self._jump(self.merge)
        self._reached.add(self._default)
        instruction: list[int] = []
        append(instruction, "OpSwitch", self._selector, self._default, *self._targets)
        self._code[self._position : self._position] = instruction
        super().end()
