"""The opcodes that only fragment and geometry programs have."""

from spvasm.tgsi.context import Context
from spvasm.tgsi.program import XYZW, Fault, Instruction
from spvasm.tgsi.semantics import Port
from spvasm.tgsi.surfaces import as_words

_DEMOTE_EXTENSION = "SPV_EXT_demote_to_helper_invocation"
_STREAMS = 4


def kill(context: Context, instruction: Instruction) -> None:
    """Always inside an `if`, so that the code after it stays reachable and its ids stay defined."""
    _kill_where(context, context.constant("b", True))


def kill_if(context: Context, instruction: Instruction) -> None:
    """Discard the fragment if any channel is below zero."""
    source = instruction.sources[0]
    distinct = {source.swizzle[channel]: channel for channel in XYZW}.values()
    values = [context.registers.read(source, channel, "f") for channel in distinct]
    _kill_where(context, context.any([context.compare("OpFOrdLessThan", value, 0, "f") for value in values]))


def _kill_where(context: Context, condition: int) -> None:
    with context.function.if_(condition):
        context.function.terminate("OpKill")


def demote(context: Context, instruction: Instruction) -> None:
    context.module.extension(_DEMOTE_EXTENSION)
    context.function.do("OpDemoteToHelperInvocation")


def is_helper(context: Context, kind: str) -> int:
    context.module.extension(_DEMOTE_EXTENSION)
    return context.op(kind, "OpIsHelperInvocationEXT")


def interpolate_at_centroid(context: Context, instruction: Instruction) -> None:
    _interpolate(context, instruction, "InterpolateAtCentroid")


def interpolate_at_sample(context: Context, instruction: Instruction) -> None:
    sample = context.registers.read(instruction.sources[1], 0, "u")
    _interpolate(context, instruction, "InterpolateAtSample", sample)


def interpolate_at_offset(context: Context, instruction: Instruction) -> None:
    offset = [context.registers.read(instruction.sources[1], channel, "f") for channel in (0, 1)]
    _interpolate(context, instruction, "InterpolateAtOffset", context.vector("f", offset))


def _interpolate(context: Context, instruction: Instruction, function: str, *place: int) -> None:
    source, registers, ports = instruction.sources[0], context.registers, context.ports
    refusal = Fault(f"{instruction.name} takes an IN register that has a location", source.text)
    if source.file != "IN":
        raise refusal

    def interpolated(port: Port, vertex: int) -> list[int]:
        if port.built_in:
            raise refusal
        variable, floats = ports.located(port)[0], []
        if variable.kind == "f" and "Flat" not in port.decorations:
            context.module.capability("InterpolationFunction")
            vector = context.op(f"f{variable.components}", function, variable.id, *place)
            floats = context.split("f", vector, variable.components)
        # A flat input is the same everywhere, and so is a channel that the variable does not have.
        values = [(value, "f") for value in floats] + [ports.read(port, c) for c in XYZW[len(floats) :]]
        return [context.cast(value, "u") for value in values]

    words = registers.with_port(source, interpolated)
    results = []
    for channel in instruction.destinations[0].mask:
        value = context.cast((words[source.swizzle[channel]], "u"), "f")
        results.append((channel, (registers.modify(source, "f", value), "f")))
    registers.write(instruction, results)


def fetch_from_framebuffer(context: Context, instruction: Instruction) -> None:
    """The attachment of a COLOR output is read as the input attachment of the same number."""
    source, module = instruction.sources[0], context.module
    port = context.program.ports["OUT"].get(source.index)
    if source.file != "OUT" or source.indirect or port is None or port.semantic != "COLOR":
        raise Fault("FBFETCH takes an OUT register that is a COLOR", source.text)
    kind = context.ports.located(port)[0].kind
    image_type = module.image(context.types[kind], "SubpassData", storage=True)
    image = context.function.load(image_type, context.resources.attachment(port, image_type))
    this_pixel = module.constant(context.types["s2"], 0)
    texel = context.op(f"{kind}4", "OpImageRead", image, this_pixel)
    context.registers.write_words(instruction, as_words(context, kind, texel), source)


def _stream(context: Context, instruction: Instruction) -> int:
    """The dialect of 2012 has one stream, and no operand for it."""
    if not instruction.sources:
        return 0
    stream = context.known.get(context.registers.read(instruction.sources[0], 0, "u"), _STREAMS)
    if stream >= _STREAMS:
        raise Fault(f"{instruction.name} takes its stream, 0 to 3, from an immediate")
    return stream


def emit_vertex(context: Context, instruction: Instruction) -> None:
    stream = _stream(context, instruction)
    context.registers.export(stream)
    if stream:
        context.function.do("OpEmitStreamVertex", context.word(stream))
    else:
        context.function.do("OpEmitVertex")


def end_primitive(context: Context, instruction: Instruction) -> None:
    if stream := _stream(context, instruction):
        context.function.do("OpEndStreamPrimitive", context.word(stream))
    else:
        context.function.do("OpEndPrimitive")
