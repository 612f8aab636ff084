"""The built-ins whose names spell a type: as_, convert_, vload and vstore. Also asynchronous copies."""

import re

from spvasm.errors import Error
from spvasm.opencl import library, operators, tree
from spvasm.opencl.builtins.numbers import lane_by_lane, reinterpret
from spvasm.opencl.builtins.rules import Arguments, Builtins, call_library, check_count, without_result
from spvasm.opencl.conversions import ROUNDINGS, convert, implicit, integer, number, to_half
from spvasm.opencl.tree import Constant, Expression
from spvasm.opencl.types import BOOL, FLOAT, HALF, INT, NAMED, UINT, VOID, Number, Pointer, Qualified

_TO_WHOLE = {"rte": "rint", "rtp": "ceil", "rtn": "floor"}
_WIDTH = "2|3|4|8|16"
_ROUNDING = f"(?:_(?P<rounding>{'|'.join(ROUNDINGS)}))?"
_CONVERT = rf"convert_(?P<type>[a-z]+\d*)(?P<saturate>_sat)?{_ROUNDING}"
_VECTOR = rf"v(?P<verb>load|store)(?:(?P<aligned>a?)(?P<half>_half)(?:{_WIDTH})?{_ROUNDING}|{_WIDTH})"


def call_by_pattern(name: str, arguments: Arguments) -> Expression | None:
    """None if the name is not one of these built-ins."""
    if name.startswith("as_") and isinstance(type := NAMED.get(name[3:]), Number):
        check_count(name, arguments, 1)
        return reinterpret(arguments[0], type)
    if found := re.fullmatch(_CONVERT, name):
        type, saturate = NAMED.get(found["type"]), bool(found["saturate"])
        if isinstance(type, Number) and not (saturate and type.is_float):
            check_count(name, arguments, 1)
            return _convert(arguments[0], type, saturate, found["rounding"])
    if found := re.fullmatch(_VECTOR, name):
        return _load_or_store(name, arguments, found)
    return None


def _convert(operand: Expression, to: Number, saturate: bool, rounding: str | None) -> Expression:
    source = number(operand, f"convert_{to}")
    if source.count != to.count:
        raise Error(f"convert_{to} needs {to.count} components, not {source}")
    if to.element is HALF:
        return to_half(operand, rounding or "rte")
    if source.element is HALF or source is BOOL:
        source = FLOAT.times(to.count) if source.is_float else INT
        operand = convert(operand, source)
    if to.is_float:
        if rounding not in (None, "rte") and source.bits >= to.bits and source is not to:
            mode = Constant(INT, ROUNDINGS.index(rounding))
            return library.each_lane("_round", [operand, mode], source.element, to.element)
    elif source.is_float:
        if rounding in _TO_WHOLE:
            operand = lane_by_lane(_TO_WHOLE[rounding], [operand])
        if saturate:
            return library.each_lane("_saturate", [operand], source.element, to.element)
    elif saturate:
        bounds = max(source.lowest, to.lowest), min(source.highest, to.highest)
        operand = lane_by_lane("clamp", [operand, *(Constant(source.element, bound) for bound in bounds)])
    return convert(operand, to)


def _vector_at(
    name: str, index: Expression, pointer: Expression, width: int, aligned: bool, half: bool
) -> Expression:
    through = pointer.type
    problem = f"{name} needs a pointer to {'half' if half else 'scalars'}, not {through}"
    if not isinstance(through, Pointer) or not isinstance(element := through.to.type, Number):
        raise Error(problem)
    if element.count > 1 or element is BOOL or (half and element is not HALF):
        raise Error(problem)
    type = element.times(width)
    start = operators.advance(pointer, index, type.size if aligned else element.size * width)
    return tree.Dereference(type, start, through, element.size)


def _load_or_store(name: str, arguments: Arguments, found: re.Match[str]) -> Expression:
    width, half = int(re.sub(r"\D", "", name) or 1), bool(found["half"])
    check_count(name, arguments, 2 if found["verb"] == "load" else 3)
    place = _vector_at(name, arguments[-2], arguments[-1], width, bool(found["aligned"]), half)
    if found["verb"] == "load":
        return convert(place, FLOAT.times(width)) if half else tree.Then(place.type, [], place)
    value = arguments[0]
    if half and number(value, name).count == width:
        value = to_half(value, found["rounding"] or "rte")
    return without_result(operators.assign("", place, value))


def _copy(name: str, arguments: Arguments) -> Expression:
    """The copy is done at once; `wait_group_events` is the barrier that makes it visible."""
    to, source, count, *stride, event = arguments
    a, b = to.type, source.type
    spaces = {each.to.space for each in (a, b) if isinstance(each, Pointer)}
    if not isinstance(a, Pointer) or not isinstance(b, Pointer) or spaces != {"global", "local"}:
        raise Error(f"{name} copies between global and local memory, not from {b} to {a}")
    type = a.to.type
    if not isinstance(type, Number) or type is not b.to.type or a.to.const:
        raise Error(f"{name} cannot copy from {b} to {a}")
    for each in (count, *stride):
        integer(each, name)
    lane, one = type.element.integer(False), Constant(UINT, 1)
    global_stride = stride[0] if stride else one
    strides = [one, global_stride] if a.to.space == "local" else [global_stride, one]
    pointers = [tree.Convert(Pointer(Qualified(lane)), each) for each in (to, source)]
    copy = call_library("_copy", [*pointers, count, Constant(UINT, type.size // lane.size), *strides], lane)
    return tree.Then(UINT, [tree.Intrinsic(VOID, "copy", "start", []), copy], implicit(event, UINT))


TABLE = [
    Builtins(["async_work_group_copy"], (4,), _copy),
    Builtins(["async_work_group_strided_copy"], (5,), _copy),
]
