"""The variables and descriptors behind a program's resources, each made on first use."""

from spvasm.errors import Error
from spvasm.interface import DescriptorKind
from spvasm.tgsi.builder import Builder
from spvasm.tgsi.interface import Binding
from spvasm.tgsi.program import Fault, Resource
from spvasm.tgsi.semantics import Port

# Descriptors are numbered in this order, from a start that keeps the stages of one draw apart.
_ORDER = ("RES", "BUFFER", "CONST", "HWATOMIC", "IMAGE", "SVIEW", "SAMP", "OUT", "INPUT", "GLOBAL", "ALARM")
_BINDINGS_PER_STAGE = 256
_STAGES_BY_FIRST_BINDING = ("COMP", "VERT", "TESS_CTRL", "TESS_EVAL", "GEOM", "FRAG")
# The kinds of memory that are arrays in the module, and so need no binding → their storage classes.
ARRAY_STORAGE = {"LOCAL": "Workgroup", "PRIVATE": "Private"}
_DEFAULT_WORDS = {"LOCAL": 1024, "PRIVATE": 64}
_MAX_BYTES = 1 << 20  # of local or private memory


class Resources:
    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.usage = builder.usage
        self._descriptors: dict[Binding, int] = {}  # → its variable. The bindings are numbered last
        self._reach: dict[str, int] = {}  # bytes of each CONST buffer that may be read
        self._buffers: dict[tuple[str, int, str], int] = {}
        self._constant_buffers: dict[str, int] = {}
        self._block = self._pointer = 0  # the types of a storage buffer and of a pointer into it
        self._types: dict[int, int] = {}  # a descriptor's variable → the type that it holds
        self._arrays: dict[str, tuple[int, int]] = {}

    def is_bound(self, resource: Resource) -> bool:
        bound = self.builder.options.bound
        return bound is None or resource.name in bound or resource.file in ARRAY_STORAGE

    def descriptor(self, binding: Binding, storage: str, pointee: int) -> int:
        variable = self._descriptors.get(binding)
        if variable is None:
            module, name = self.builder.module, binding.register
            variable = self._descriptors[binding] = module.variable(storage, pointee, name=name)
            self._types[variable] = pointee
            if binding.kind.startswith("storage"):
                module.decorate(variable, "Aliased")  # one buffer may be bound to several registers
                if name in self.usage.volatile:
                    module.decorate(variable, "Volatile")
                if name in self.usage.coherent or name in self.usage.volatile:
                    module.decorate(variable, "Coherent")
                # Outside compute, a resource that may be written needs a feature of the device.
                is_written = name in self.usage.written or binding.alarm
                if not (is_written or self.builder.is_compute):
                    module.decorate(variable, "NonWritable")
        elif self._types[variable] != pointee:
            raise Fault(f"{binding.register} is used with two different targets or formats")
        return variable

    def image(self, register: str, kind: DescriptorKind, image_type: int) -> int:
        """The variable of an image or texel buffer."""
        return self.descriptor(Binding(0, register, kind), "UniformConstant", image_type)

    def attachment(self, port: Port, image_type: int) -> int:
        """The variable of the input attachment that goes with a COLOR output."""
        binding = Binding(0, port.name, "input_attachment")
        is_new = binding not in self._descriptors
        variable = self.descriptor(binding, "UniformConstant", image_type)
        if is_new:
            self.builder.module.decorate(variable, "InputAttachmentIndex", port.number)
        return variable

    def buffer(self, register: str, element: int = 0, alarm: str = "") -> int:
        """A storage buffer of words."""
        key = (register, element, alarm)
        if key not in self._buffers:
            module, word = self.builder.module, self.builder.types["u"]
            if not self._buffers:
                self._block = module.struct([module.runtime_array(word, 4)], [0], block=True)
                self._pointer = module.pointer("StorageBuffer", word)
            binding = Binding(0, register, "storage_buffer", element, alarm=alarm)
            self._buffers[key] = self.descriptor(binding, "StorageBuffer", self._block)
        return self._buffers[key]

    def word(self, buffer: int, index: int) -> int:
        """A pointer into a storage buffer."""
        builder = self.builder
        return builder.function.op("OpAccessChain", self._pointer, buffer, builder.word(0), index)

    def narrow_element(self, register: str, size: int, index: int) -> int:
        """A pointer into a storage buffer whose elements have 1 or 2 bytes. Few drivers have such buffers."""
        builder, module = self.builder, self.builder.module
        module.capability(f"StorageBuffer{8 * size}BitAccess")
        module.extension(f"SPV_KHR_{8 * size}bit_storage")
        element = module.uint(8 * size)
        block = module.struct([module.runtime_array(element, size)], [0], block=True)
        buffer = self.descriptor(Binding(0, register, "storage_buffer"), "StorageBuffer", block)
        return builder.function.access("StorageBuffer", element, buffer, builder.word(0), index)

    def array(self, space: str) -> tuple[int, int]:
        """The variable of LOCAL or PRIVATE memory, and its length in words."""
        if space not in self._arrays:
            builder = self.builder
            if space == "LOCAL" and not builder.is_compute:
                raise Fault(f"a {builder.program.stage} program has no shared memory")
            size = builder.options.local_memory if space == "LOCAL" else builder.options.private_memory
            if size is not None and not 0 < size <= _MAX_BYTES:
                name = space.lower()
                hint = f"from 1 to {_MAX_BYTES} bytes; a case gives it as memory: {{{name}: BYTES}}"
                raise Fault(f"{name} memory needs a size {hint}")
            words = None if size is None else (size + 3) // 4
            length = builder.parameter(f"words of {space.lower()} memory", words, _DEFAULT_WORDS[space])
            array = builder.module.array_sized_by(builder.types["u"], length)
            variable = builder.module.variable(ARRAY_STORAGE[space], array, name=space)
            self._arrays[space] = variable, length
        return self._arrays[space]

    def _constant_buffer(self, name: str, length: int) -> int:
        if name not in self._constant_buffers:
            module = self.builder.module
            block = module.struct([module.array(self.builder.types["u4"], length, 16)], [0], block=True)
            binding = Binding(0, name, "uniform_buffer")
            self._constant_buffers[name] = self.descriptor(binding, "Uniform", block)
        return self._constant_buffers[name]

    def constant(self, resource: Resource, index: int, channel: int) -> int:
        """A word of a CONST buffer; zero past its declared end."""
        builder = self.builder
        word, length = builder.types["u"], builder.program.lengths[resource.name]
        variable = self._constant_buffer(resource.name, length)
        safe = builder.confine(index, builder.word(length), storing=False)
        last_register = min(builder.known.get(safe, length), length - 1)
        reach = 16 * last_register + 4 * builder.known.get(channel, 0) + 4
        self._reach[resource.name] = max(reach, self._reach.get(resource.name, 0))
        path = (builder.word(0), safe, channel)
        value = builder.function.load(word, builder.function.access("Uniform", word, variable, *path))
        if safe == index:
            return value
        return builder.select("u", builder.op("b", "OpIEqual", safe, index), value, builder.word(0))

    def alarm(self, condition: int, message: str) -> None:
        """Where the condition holds, tell the host by setting a word."""
        builder = self.builder
        with builder.function.if_(condition):
            pointer = self.word(self.buffer("ALARM", alarm=message), builder.word(0))
            builder.function.store(pointer, builder.word(1))

    def number(self) -> tuple[Binding, ...]:
        """Give the descriptors their bindings, by file and index."""

        def rank(binding: Binding) -> tuple[int, int]:
            file, _, index = binding.register.partition("[")
            return _ORDER.index(file), int(index[:-1] or binding.element)

        builder, module = self.builder, self.builder.module
        if not builder.is_compute and len(self._descriptors) > _BINDINGS_PER_STAGE:
            raise Error(f"a graphics stage can use at most {_BINDINGS_PER_STAGE} resources")
        first = _BINDINGS_PER_STAGE * _STAGES_BY_FIRST_BINDING.index(builder.program.stage)
        numbered = []
        for number, binding in enumerate(sorted(self._descriptors, key=rank), first):
            module.decorate(self._descriptors[binding], "DescriptorSet", 0)
            module.decorate(self._descriptors[binding], "Binding", number)
            numbered.append(binding._replace(binding=number, size=self._reach.get(binding.register, 0)))
        return tuple(numbered)
