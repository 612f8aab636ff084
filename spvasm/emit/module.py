"""A whole module: its functions and entry points, on top of all that it declares."""

from collections.abc import Sequence

from spvasm.binary import string_words
from spvasm.emit.function import Function
from spvasm.emit.sections import append
from spvasm.emit.variables import Variables


class Module(Variables):
    """A SPIR-V module under construction. It declares `Shader`, logical addressing and GLSL450."""

    def __init__(self, version: tuple[int, int] = (1, 3), literal: bool = False) -> None:
        super().__init__(version, literal)
        self._functions: list[Function] = []
        self._entry_points: list[tuple[tuple[int, ...], Sequence[int] | None]] = []

    def function(
        self, result_type: int | None = None, parameters: Sequence[int] = (), name: str = ""
    ) -> Function:
        """A new function, void by default. Several may be under construction at once."""
        function = Function(self, result_type or self.void(), parameters)
        self._functions.append(function)
        if name:
            self.name(function.id, name)
        return function

    def entry_point(
        self,
        function: Function,
        name: str = "main",
        model: str = "GLCompute",
        *,
        local_size: Sequence[int] | None = None,
        interface: Sequence[int] | None = None,
    ) -> None:
        """`interface` defaults to every variable that the module's version wants listed."""
        head = (self.enumerant("ExecutionModel", model), function.id, *string_words(name))
        self._entry_points.append((head, interface))
        if local_size is not None:
            self.execution_mode(function, "LocalSize", *local_size)

    def execution_mode(self, function: Function, mode: str, *operands: int) -> None:
        append(self.modes, "OpExecutionMode", function.id, self.enumerant("ExecutionMode", mode), *operands)

    def binary(self) -> bytes:
        """The module. A function that is still open gets OpReturn, or OpUnreachable if it has a result."""
        entry_points: list[int] = []
        for head, interface in self._entry_points:
            append(entry_points, "OpEntryPoint", *head, *(self.interface if interface is None else interface))
        code: list[int] = []
        for function in self._functions:
            function.write(code)
        return self._join(entry_points, code)
