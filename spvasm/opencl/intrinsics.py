"""Types the builtins that reach outside the invocation: work-items, barriers, atomics and images."""

from collections.abc import Callable, Iterable

from spvasm.errors import Error
from spvasm.opencl.conversions import convert, implicit, integer, number
from spvasm.opencl.tree import Constant, Expression, Intrinsic, Then
from spvasm.opencl.types import FLOAT, HALF, INT, LONG, SAMPLER, UINT, ULONG, VOID, Image, Number, Pointer

Arguments = list[Expression]

_TEXELS = {"f": FLOAT, "i": INT, "ui": UINT, "h": HALF}
_BY_DIMENSION = "global_id global_size global_offset local_id local_size group_id num_groups"
_IMAGE_QUERIES = "width height depth dim array_size channel_data_type channel_order"


def _work_item(name: str, arguments: Arguments) -> Expression:
    for each in arguments:
        integer(each, name)
    return Intrinsic(UINT, "work_item", name, [convert(each, UINT) for each in arguments])


def _barrier(name: str, arguments: Arguments) -> Expression:
    integer(arguments[0], name)
    return Intrinsic(VOID, "barrier", name, arguments)


def _prefetch(name: str, arguments: Arguments) -> Expression:
    return Then(VOID, list(arguments), Constant(VOID, 0))


def _atomic(name: str, arguments: Arguments) -> Expression:
    pointer, *operands = arguments
    through, operation = pointer.type, name.partition("_")[2]
    types = (INT, UINT, LONG, ULONG, *([FLOAT] if operation == "xchg" else []))
    if not isinstance(through, Pointer) or through.to.space not in ("global", "local") or through.to.const:
        raise Error(f"{name} needs a pointer to writable global or local memory, not {through}")
    if through.to.type not in types:
        raise Error(f"{name} is not available for {through.to.type}")
    type = through.to.type
    return Intrinsic(type, "atomic", operation, [pointer, *(implicit(each, type) for each in operands)])


def _image(name: str, operand: Expression, writable: bool | None = None) -> Image:
    if not isinstance(operand.type, Image) or writable not in (None, operand.type.writable):
        wanted = {None: "an", True: "a write_only", False: "a read_only"}[writable]
        raise Error(f"{name} needs {wanted} image, not {operand.type}")
    return operand.type


def _coordinates(name: str, image: Image, operand: Expression, real: bool) -> Expression:
    count = {1: 1, 2: 2, 3: 4}[image.dimensions + image.arrayed]
    type = number(operand, name)
    if type.count != count or (type.is_float and not real):
        wanted = f"{INT.times(count)}{f' or {FLOAT.times(count)}' if real else ''}"
        raise Error(f"{name} needs coordinates of {wanted} for {image}, not {type}")
    return implicit(operand, (FLOAT if type.is_float else INT).times(count))


def _held(texel: Number) -> Number:
    return FLOAT.times(4) if texel.is_float else texel


def _read_image(name: str, arguments: Arguments) -> Expression:
    handle, *sampler, place = arguments
    image, texel = _image(name, handle, False), _TEXELS[name.removeprefix("read_image")].times(4)
    if sampler and image.dim == "Buffer":
        raise Error(f"{image} is read without a sampler")
    operands = [
        handle,
        _coordinates(name, image, place, bool(sampler)),
        *(implicit(s, SAMPLER) for s in sampler),
    ]
    return convert(Intrinsic(_held(texel), "read_image", name, operands), texel)


def _write_image(name: str, arguments: Arguments) -> Expression:
    handle, place, value = arguments
    image, texel = _image(name, handle, True), _TEXELS[name.removeprefix("write_image")].times(4)
    operands = [
        handle,
        _coordinates(name, image, place, False),
        convert(implicit(value, texel), _held(texel)),
    ]
    return Intrinsic(VOID, "write_image", name, operands)


def _query_image(name: str, arguments: Arguments) -> Expression:
    image, what = _image(name, arguments[0]), name.removeprefix("get_image_")
    if image.dimensions < {"height": 2, "dim": 2, "depth": 3}.get(what, 1) or (
        what == "array_size" and not image.arrayed
    ):
        raise Error(f"{name} is not available for {image}")
    type = INT.times(2 * image.dimensions - 2) if what == "dim" else UINT if what == "array_size" else INT
    return Intrinsic(type, "query_image", what, arguments)


def _atomics(operations: str) -> list[str]:
    return [f"{prefix}_{operation}" for prefix in ("atomic", "atom") for operation in operations.split()]


TABLE: list[tuple[Iterable[str], tuple[int, ...], Callable[[str, Arguments], Expression]]] = [
    (["get_work_dim"], (0,), _work_item),
    ([f"get_{what}" for what in _BY_DIMENSION.split()], (1,), _work_item),
    (["barrier", "mem_fence", "read_mem_fence", "write_mem_fence"], (1,), _barrier),
    (["wait_group_events"], (2,), _barrier),
    (["prefetch"], (2,), _prefetch),
    (_atomics("inc dec"), (1,), _atomic),
    (_atomics("add sub xchg min max and or xor"), (2,), _atomic),
    (_atomics("cmpxchg"), (3,), _atomic),
    ([f"read_image{suffix}" for suffix in _TEXELS], (2, 3), _read_image),
    ([f"write_image{suffix}" for suffix in _TEXELS], (3,), _write_image),
    ([f"get_image_{what}" for what in _IMAGE_QUERIES.split()], (1,), _query_image),
]
