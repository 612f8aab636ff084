"""A sketch from the parameters of an OpenCL C kernel."""

import math
import os
import re

from spvasm import opencl
from spvasm.opencl import types
from spvasm.opencl.interface import Parameter
from spvasm.reflection.accesses import Accesses, find_accesses
from vkrunner.authoring.new.elements import WORDS, plainest_element
from vkrunner.authoring.new.sketch import Sketch, Use
from vkrunner.casefiles.yaml.writer.text import Item, Lines
from vkrunner.data.formats import Format, plain_format
from vkrunner.data.layout import ArrayOf, Member, Numeric, Struct, Type
from vkrunner.data.scalars import SCALARS
from vkrunner.errors import CaseError
from vkrunner.model.pipelines import Stage

_WORD = Numeric(SCALARS["u32"])
_BLOCKS = ((16,), (4, 4), (4, 2, 2))  # by the number of dimensions
_DIMENSION = re.compile(r"\bget_\w+_(?:id|size)\s*\(\s*([12])\s*\)")
_SIDE = re.compile(r"(?i)[wh]|.*(width|height|rows|col(umn)?s|pitch|stride)")  # names for the size of a grid


def sketch_kernel(sketch: Sketch, stage: Stage) -> None:
    shader = stage.shader
    assert isinstance(shader.source, str)
    program = opencl.Program(shader.source, (), {}, {}, [os.path.dirname(shader.where.file)])
    name = stage.entry or next(iter(program.kernels), "")
    if name not in program.kernels:
        known = ", ".join(program.kernels) or "none"
        raise CaseError(f"the source has no kernel {name}; it has {known}", shader.where)
    compiled = program.compile(name, shader.target_env)
    kernel, accesses = compiled.kernels[name], find_accesses(compiled.binary)
    block = kernel.required_size or _BLOCKS[max(map(int, _DIMENSION.findall(shader.source)), default=0)]
    if sketch.guess.invocations == 1 and not kernel.required_size:
        block = (1,)
    groups = sketch.groups_of(math.prod(block))
    reads_integers = re.search(r"\b(?:read|write)_image(u?i)\b", shader.source)
    texel = SCALARS[f"{reads_integers[1][0]}32" if reads_integers else "f32"]
    arguments = Lines()
    for parameter in kernel.parameters:
        if parameter.kind == "value":
            is_side = len(block) > 1 and _SIDE.fullmatch(parameter.name)
            arguments[parameter.name] = _value(parameter, block[0] if is_side else sketch.invocations)
        else:
            arguments[parameter.name] = _memory(sketch, parameter, accesses, plain_format(texel, 4))
    dispatch = Lines(entry=name, groups=[groups], block=list(block), args=arguments or None)
    sketch.steps.append(Lines(dispatch=dispatch))


def _value(parameter: Parameter, count: int) -> Item:
    """An integer is most often a count of the work-items."""
    numbers = [1.5 if kind.is_float else min(count, kind.highest) for _, kind in parameter.scalars()]
    return numbers[0] if len(numbers) == 1 else numbers


def _memory(sketch: Sketch, parameter: Parameter, accesses: Accesses, format: Format) -> Item:
    kind, place = parameter.type, f"{parameter.type} {parameter.name}"
    if parameter.kind == "local":
        return {"local": parameter.size * sketch.length}
    if parameter.kind == "sampler":
        return sketch.sampler()
    if isinstance(kind, types.Image):
        use = Use(kind.readable, kind.writable)
        return sketch.image(parameter.name, format, (kind.dim, kind.arrayed, False), use, place)
    assert isinstance(kind, types.Pointer)
    pointee = kind.to.type
    is_constant = kind.to.const or kind.to.space == "constant"
    use = Use(parameter.slot in accesses.loaded, parameter.slot in accesses.stored and not is_constant)
    element = plainest_element(_case_type(pointee), pointee.size or None) or WORDS
    count = sketch.length * -(-(pointee.size or 4) // element.stride)
    return sketch.buffer(parameter.name, element, count, use, place)


def _case_type(kind: types.Type) -> Type:
    """What has no like in a case, such as a union, stands as its bytes."""
    if isinstance(kind, types.Number):
        dtype = SCALARS[f"{'u' if kind.kind == 'bool' else kind.kind[0]}{kind.bits}"]
        return Numeric(dtype, kind.count) if kind.count <= 4 else ArrayOf(Numeric(dtype), kind.count)
    if isinstance(kind, types.Array) and kind.length:
        return ArrayOf(_case_type(kind.element), kind.length, kind.element.size)
    if isinstance(kind, types.Record) and not kind.union and kind.members:
        members = (
            Member(name, _case_type(each.declared.type), each.offset) for name, each in kind.members.items()
        )
        return Struct(tuple(members), kind.name.removeprefix("struct "))
    return ArrayOf(Numeric(SCALARS["u8"]), kind.size) if kind.size else _WORD
