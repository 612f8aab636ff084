"""Sampling, fetching and querying textures, in GL's style (TEX...) and Direct3D's (SAMPLE...).

Only a fragment program has derivatives. In the other stages an implicit level of detail is 0, and a bias is
the level itself.
"""

from collections.abc import Callable

from spvasm.interface import DescriptorKind
from spvasm.tgsi.arithmetic import as_signed
from spvasm.tgsi.context import Context
from spvasm.tgsi.families import custom, kinds_of
from spvasm.tgsi.interface import Binding
from spvasm.tgsi.program import XYZW, Fault, Instruction, Opcode, Operand, Resource, Target
from spvasm.tgsi.semantics import FLOAT_ONE
from spvasm.tgsi.surfaces import as_words, dimensions, samples_of

_GATHERS = ("TG4", "GATHER4")
_BIASED = ("TXB", "TXB2", "SAMPLE_B")
_GIVEN_A_LEVEL = ("TXL", "TXL2", "SAMPLE_L", *_BIASED)
_GIVEN_GRADIENTS = ("TXD", "SAMPLE_D")
_IMPLICIT_LEVEL = ("TEX", "TEX2", "TXP", "SAMPLE", "SAMPLE_C", *_BIASED)
_COMPARING = ("SAMPLE_C", "SAMPLE_C_LZ")  # in GL's style, the target says whether to compare
_WITH_SECOND_ADDRESS = ("TEX2", "TXB2", "TXL2", "TG4")


class Lookup:
    """One instruction on one view. `arguments` are its other sources, already read, as four words each."""

    def __init__(
        self,
        context: Context,
        instruction: Instruction,
        view: Resource,
        sampler: Resource | None,
        arguments: list[list[int]],
        offsets: list[list[int]],
    ) -> None:
        self.context = context
        self.name = instruction.name
        self.gl = instruction.opcode.family == "texture"
        self.view = view
        self.arguments = arguments
        self.offsets = offsets
        self.sampler = sampler.name if sampler else ""
        self.instruction = instruction
        target = instruction.target or view.target
        assert target
        if not instruction.suits(view):
            raise Fault(f"{view.name} is declared with another target")
        self.target: Target = target
        self.kind = view.texel
        self.image_type = context.module.image(
            context.types[self.kind], target.dim, arrayed=target.arrayed, multisampled=target.multisampled
        )
        kind: DescriptorKind = "uniform_texel_buffer" if target.dim == "Buffer" else "sampled_image"
        variable = context.resources.image(view.name, kind, self.image_type)
        self.image = context.function.load(self.image_type, variable)
        self.mipmapped = target.dim != "Buffer" and not target.multisampled
        # Outside the texture, Direct3D's opcodes give zeros. TGSI leaves GL's undefined.
        self.guarded = not (self.gl and context.literal)

    def require(self, holds: bool, problem: str) -> None:
        if not holds:
            raise Fault(f"{self.name} {problem}")

    def floats(self, words: list[int]) -> list[int]:
        return [self.context.cast((word, "u"), "f") for word in words]

    def sizes(self, level: int) -> list[int]:
        context, count = self.context, self.target.extents
        if self.mipmapped:
            sizes = context.op(f"u{count}", "OpImageQuerySizeLod", self.image, level)
        else:
            sizes = context.op(f"u{count}", "OpImageQuerySize", self.image)
        return context.split("u", sizes, count)

    def levels(self) -> int:
        context = self.context
        return context.op("u", "OpImageQueryLevels", self.image) if self.mipmapped else context.word(1)

    def within_levels(self, level: int, body: Callable[[], list[int]]) -> list[int]:
        if not (self.mipmapped and self.guarded) or self.context.known.get(level) == 0:
            return body()
        return self.context.when(self.context.op("b", "OpULessThan", level, self.levels()), body)

    def query_size(self) -> list[int]:
        level = self.arguments[0][0]
        return dimensions(self.context, self.within_levels(level, lambda: self.sizes(level)), self.levels())

    def query_samples(self) -> list[int]:
        return [samples_of(self.context, self.image, self.target), *[self.context.word(0)] * 3]

    def fetch(self) -> list[int]:
        """A texel outside the image is all zeros."""
        context, target = self.context, self.target
        self.require(target.dim != "Cube" and not target.shadow, "cannot read a cube or shadow target")
        address = self.arguments[0]
        coordinate = address[: target.coordinates]
        for offset in self.offsets[:1]:
            coordinate[: target.axes] = [
                context.op("u", "OpIAdd", address[n], offset[n]) for n in range(target.axes)
            ]
        level = context.word(0) if self.name == "TXF_LZ" or target.rectangle else address[3]
        operands = [context.module.enumerant("ImageOperands", "Lod"), level] if self.mipmapped else []
        if target.multisampled:
            sample = self.arguments[1][0] if len(self.arguments) > 1 else address[3]
            operands = [context.module.enumerant("ImageOperands", "Sample"), sample]

        def read() -> list[int]:
            place = context.vector("u", coordinate)
            texel = context.op(f"{self.kind}4", "OpImageFetch", self.image, place, *operands)
            return as_words(context, self.kind, texel)

        def read_inside() -> list[int]:
            pairs = zip(coordinate, self.sizes(level), strict=True)
            return context.when(context.all([context.op("b", "OpULessThan", *pair) for pair in pairs]), read)

        return self.within_levels(level, read_inside) if self.guarded else read()

    def _reference_and_level(self) -> tuple[int | None, int | None]:
        """The words of the value to compare with and of the level or bias, where there are any."""
        name, target, arguments = self.name, self.target, self.arguments
        if not self.gl:
            last = arguments[1][0] if len(arguments) > 1 else arguments[0][3]  # in 2012, the address's w
            return (last if name in _COMPARING else None), (last if name in _GIVEN_A_LEVEL else None)

        # In GL's style both follow the coordinates, and may run over into the second source. The reference
        # is no earlier than z. The level is no earlier than w, or than the second source if there is one.
        has_second = name in _WITH_SECOND_ADDRESS
        words = arguments[0] + (arguments[1] if has_second else [])
        reference_place = max(target.coordinates, 2)
        level_place = max(reference_place + target.shadow, 4 if has_second else 3)

        def word_at(place: int) -> int:
            self.require(place < len(words), "has no room for this target's operands")
            return words[place]

        reference = word_at(reference_place) if target.shadow else None
        level = word_at(level_place) if name in _GIVEN_A_LEVEL else None
        return reference, level

    def sample(self) -> list[int]:
        context, target = self.context, self.target
        self.require(self.mipmapped, "cannot sample a buffer or a multisampled target")
        reference, level = (word and self.floats([word])[0] for word in self._reference_and_level())
        if reference:
            self.require(self.kind == "f" and target.dim != "3D", "cannot compare with this view")
        coordinate = self.floats(self.arguments[0][: target.coordinates])
        if self.name == "TXP":
            has_free_w = target.coordinates + target.shadow < 4
            self.require(has_free_w and not target.arrayed, "cannot project this target")
            divisor = self.floats(self.arguments[0][3:])[0]
            coordinate = [context.op("f", "OpFDiv", part, divisor) for part in coordinate]
            reference = reference and context.op("f", "OpFDiv", reference, divisor)
        gather = self.name in _GATHERS
        normalized = None  # either kind of sampler will do
        if target.rectangle:
            normalized = gather or bool(reference)
            self._address_rectangle(coordinate, normalized)
        head = [self._sampled_image(normalized), context.vector("f", coordinate)]
        if gather:
            texel = self._gather(head, reference)
            return as_words(context, self.kind, texel)
        # A rectangle has one level, and its sampler takes no implicit one.
        implicit = context.program.stage == "FRAG" and self.name in _IMPLICIT_LEVEL and not target.rectangle
        operands = self._operands(level, implicit)
        how = "ImplicitLod" if implicit else "ExplicitLod"
        if reference:
            passed = context.op("f", f"OpImageSampleDref{how}", *head, reference, *operands)
            return [context.cast((passed, "f"), "u")] * 3 + [context.word(FLOAT_ONE)]
        texel = context.op(f"{self.kind}4", f"OpImageSample{how}", *head, *operands)
        return as_words(context, self.kind, texel)

    def query_level(self) -> list[int]:
        """The level that sampling would read, and the level of detail before any clamping."""
        context, target = self.context, self.target
        self.require(self.mipmapped and not target.rectangle, "needs a target that can have levels")
        coordinate = context.vector("f", self.floats(self.arguments[0][: target.axes]))
        levels = context.op("f2", "OpImageQueryLod", self._sampled_image(None), coordinate)
        return [*context.split("u", context.op("u2", "OpBitcast", levels), 2), *[context.word(0)] * 2]

    def _address_rectangle(self, coordinate: list[int], normalize: bool) -> None:
        """Adjust the coordinate of a RECT target in place, for a normalized sampler or an unnormalized one.

        Vulkan's unnormalized samplers take no offset, and can neither gather nor compare.
        """
        context = self.context
        if normalize:
            for axis, size in enumerate(self.sizes(context.word(0))):
                extent = context.op("f", "OpConvertUToF", size)
                coordinate[axis] = context.op("f", "OpFDiv", coordinate[axis], extent)
        elif self.offsets:
            for axis, step in enumerate(self.offsets[0][:2]):
                distance = as_signed("OpConvertSToF", context, "f", step)
                coordinate[axis] = context.op("f", "OpFAdd", coordinate[axis], distance)
            self.offsets = []

    def _sampled_image(self, normalized: bool | None) -> int:
        context, module = self.context, self.context.module
        binding = Binding(0, self.sampler, "sampler", normalized=normalized)
        variable = context.resources.descriptor(binding, "UniformConstant", module.sampler())
        sampler = context.function.load(module.sampler(), variable)
        return context.function.op(
            "OpSampledImage", module.sampled_image(self.image_type), self.image, sampler
        )

    def _operands(self, level: int | None, implicit: bool) -> list[int]:
        """The image operands of a sample."""
        context, axes = self.context, self.target.axes
        if implicit:
            names, ids = (["Bias"], [level]) if level else ([], [])
        elif self.target.rectangle:
            names, ids = ["Lod"], [context.constant("f", 0)]
        elif self.name in _GIVEN_GRADIENTS:
            names = ["Grad"]
            ids = [context.vector("f", self.floats(words[:axes])) for words in self.arguments[1:]]
        else:
            names, ids = ["Lod"], [level or context.constant("f", 0)]
        if self.offsets:
            offset = self._constant_offset(self.offsets[0])
            if offset is None or len(self.offsets) > 1:
                raise Fault(f"{self.name} takes one offset, which must be an immediate")
            names.append("ConstOffset")
            ids.append(offset)
        return [context.module.enumerant("ImageOperands", "|".join(names)), *ids] if names else []

    def _constant_offset(self, words: list[int]) -> int | None:
        context, axes = self.context, self.target.axes
        self.require(self.target.dim != "Cube", "cannot offset a cube")
        if not all(word in context.known for word in words[:axes]):
            return None
        parts = [context.module.constant(context.types["s"], context.known[word]) for word in words[:axes]]
        return parts[0] if axes == 1 else context.module.composite(context.types[f"s{axes}"], parts)

    def _gather(self, head: list[int], reference: int | None) -> int:
        context, module = self.context, self.context.module
        self.require(self.target.dim in ("2D", "Cube"), "needs a 2D or cube target")
        operands = []
        constants = [offset for offset in map(self._constant_offset, self.offsets) if offset]
        if len(self.offsets) == 1 and constants:
            operands = [module.enumerant("ImageOperands", "ConstOffset"), *constants]
        elif len(self.offsets) == 1:
            offset = context.op("s2", "OpBitcast", context.vector("u", self.offsets[0][:2]))
            operands = [module.enumerant("ImageOperands", "Offset"), offset]
        elif self.offsets:
            self.require(len(constants) == len(self.offsets) == 4, "takes one offset, or four immediates")
            table = module.composite(module.array(context.types["s2"], 4), constants)
            operands = [module.enumerant("ImageOperands", "ConstOffsets"), table]
        if reference:
            return context.op("f4", "OpImageDrefGather", *head, reference, *operands)
        component = self._component()
        self.require(context.known.get(component, 4) < 4, "takes its component, 0 to 3, from an immediate")
        return context.op(f"{self.kind}4", "OpImageGather", *head, component, *operands)

    def _component(self) -> int:
        """Mesa tells some drivers what TG4 gathers by the sampler's swizzle, and others by a source."""
        swizzle = self.instruction.sources[2].swizzle
        if swizzle != XYZW:
            return self.context.word(swizzle[0])
        return self.arguments[1][0] if self.gl else self.context.word(0)


def _view_of(context: Context, sampler: Resource) -> Resource:
    """In GL's style, a sampler has the view of the same number, which need not be declared."""
    index = int(sampler.name.removeprefix("SAMP").strip("[]"))
    declared = context.program.resources.get("SVIEW", {}).get(index)
    return declared or Resource(f"SVIEW[{index}]", "SVIEW", None, raw=False)


def _read(context: Context, operand: Operand, kind: str) -> list[int]:
    if operand.negate or operand.absolute:
        return [context.cast((context.registers.read(operand, c, kind), kind), "u") for c in XYZW]
    return [context.registers.read(operand, channel, "u") for channel in range(4)]


def texture(signature: str, method: Callable[[Lookup], list[int]], optional: int = 0) -> Opcode:
    """An opcode that a method of `Lookup` carries out. It is in Direct3D's style if it names its view."""
    sources, _ = kinds_of(signature)
    gl = "V" not in sources

    def lower(context: Context, instruction: Instruction) -> None:
        operands = dict(zip(sources, instruction.sources, strict=False))
        listed = zip(sources, instruction.sources, strict=False)
        arguments = [_read(context, operand, kind) for kind, operand in listed if kind.islower()]
        offsets = [_read(context, operand, "u") for operand in instruction.offsets]
        if not gl and operands["V"].indirect and "S" in operands and operands["S"].indirect:
            raise Fault("the view and the sampler cannot both be indirect", operands["S"].text)

        def run(view: Resource, sampler: Resource | None) -> list[int]:
            return method(Lookup(context, instruction, view, sampler, arguments, offsets))

        def with_view(view: Resource) -> list[int]:
            if "S" not in operands:
                return run(view, None)
            return context.registers.with_resource(operands["S"], lambda sampler: run(view, sampler))

        def with_sampler(sampler: Resource) -> list[int]:
            return run(_view_of(context, sampler), sampler)

        def fits(resource: Resource) -> bool:
            """Whether an indirect index can mean this one: the same file may hold other targets."""
            view = _view_of(context, resource)
            comparable = view.texel == "f" or not (instruction.target and instruction.target.shadow)
            return context.resources.is_bound(view) and instruction.suits(view) and comparable

        if gl:
            words = context.registers.with_resource(operands["S"], with_sampler, eligible=fits)
        else:
            words = context.registers.with_resource(operands["V"], with_view)
        swizzled_view = None if gl or method is Lookup.query_size else operands["V"]
        context.registers.write_words(instruction, words, swizzled_view)

    return custom(signature, lower, "texture" if gl else "sample", optional=optional)
