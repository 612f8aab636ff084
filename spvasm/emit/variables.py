"""Global variables, buffers and built-ins."""

from collections.abc import Sequence

from spvasm.emit.declarations import Declarations


class Variables(Declarations):
    def __init__(self, version: tuple[int, int] = (1, 3), literal: bool = False) -> None:
        super().__init__(version, literal)
        self.workgroup_sides: list[int] = []  # the specialization constants of `workgroup_size`
        self.interface: list[int] = []  # the variables that an entry point must list if it uses them
        self.builtins: dict[str, int] = {}  # by name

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
        storage_class = self.enumerant("StorageClass", storage)
        operands = (storage_class, initializer) if initializer else (storage_class,)
        result = self.declare("OpVariable", self.pointer(storage, pointee), *operands)
        if self.version >= (1, 4) or storage in ("Input", "Output"):
            self.interface.append(result)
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
        if name not in self.builtins:
            self.builtins[name] = self.variable("Input", pointee)
            self.decorate(self.builtins[name], "BuiltIn", self.enumerant("BuiltIn", name))
        return self.builtins[name]

    def workgroup_size(self, default: Sequence[int] = (1, 1, 1), spec_ids: Sequence[int] = (0, 1, 2)) -> int:
        """Let specialization set the workgroup size of every entry point. Gives the size, three uints."""
        if "WorkgroupSize" not in self.builtins:
            uint = self.uint()
            parts = [self.spec_constant(uint, *pair) for pair in zip(default, spec_ids, strict=True)]
            self.workgroup_sides = parts
            size = self.declare("OpSpecConstantComposite", self.vector(uint, 3), *parts)
            self.decorate(size, "BuiltIn", self.enumerant("BuiltIn", "WorkgroupSize"))
            self.builtins["WorkgroupSize"] = size
        return self.builtins["WorkgroupSize"]
