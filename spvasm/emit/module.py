"""A whole module: global variables, functions and entry points."""

from collections.abc import Sequence

from spvasm.emit.declarations import Declarations
from spvasm.emit.function import Function
from spvasm.emit.sections import append, string_words


class Module(Declarations):
    """A SPIR-V module under construction. It declares `Shader`, logical addressing and GLSL450."""

    def __init__(self, version: tuple[int, int] = (1, 3)) -> None:
        super().__init__(version)
        self._functions: list[Function] = []
        self._entry_points: list[tuple[tuple[int, ...], Sequence[int] | None]] = []
        self._interface: list[int] = []
        self._builtins: dict[str, int] = {}

    def variable(
        self,
        storage: str,
        pointee: int,
        initializer: int | None = None,
        *,
        name: str = "",
        binding: int | None = None,
        descriptor_set: int = 0,
    ) -> int:
        """A global variable; for one inside a function, see `Function.variable`."""
        operands = [self.enumerant("StorageClass", storage), *([initializer] if initializer else [])]
        result = self.declare("OpVariable", self.pointer(storage, pointee), *operands)
        if self.version >= (1, 4) or storage in ("Input", "Output"):
            self._interface.append(result)
        if name:
            self.name(result, name)
        if binding is not None:
            self.decorate(result, "DescriptorSet", descriptor_set)
            self.decorate(result, "Binding", binding)
        return result

    def storage_buffer(
        self, element: int, stride: int, binding: int, *, descriptor_set: int = 0, name: str = ""
    ) -> int:
        """A buffer that holds one runtime array; `Function.element` points into it."""
        block = self.struct([self.runtime_array(element, stride)], [0], block=True)
        return self.variable(
            "StorageBuffer", block, name=name, binding=binding, descriptor_set=descriptor_set
        )

    def builtin(self, name: str, pointee: int) -> int:
        """The Input variable of a built-in, declared on first use."""
        if name not in self._builtins:
            self._builtins[name] = self.variable("Input", pointee)
            self.decorate(self._builtins[name], "BuiltIn", self.enumerant("BuiltIn", name))
        return self._builtins[name]

    def workgroup_size(self, default: Sequence[int] = (1, 1, 1), spec_ids: Sequence[int] = (0, 1, 2)) -> int:
        """Let specialization set the workgroup size of every entry point. Gives the size, three uints."""
        if "WorkgroupSize" not in self._builtins:
            uint = self.uint()
            parts = [self.spec_constant(uint, *pair) for pair in zip(default, spec_ids, strict=True)]
            size = self.declare("OpSpecConstantComposite", self.vector(uint, 3), *parts)
            self.decorate(size, "BuiltIn", self.enumerant("BuiltIn", "WorkgroupSize"))
            self._builtins["WorkgroupSize"] = size
        return self._builtins["WorkgroupSize"]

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
        """The module. A function that is still open returns, or if it owes a value ends unreachably."""
        entry_points: list[int] = []
        for head, interface in self._entry_points:
            append(
                entry_points, "OpEntryPoint", *head, *(self._interface if interface is None else interface)
            )
        code: list[int] = []
        for function in self._functions:
            function.write(code)
        return self._join(entry_points, code)
