"""The forms of `init` and `equals`, turned into values that are made a chunk at a time."""

from collections.abc import Callable
from functools import partial

import numpy as np

from vkrunner.casefiles.yaml.lists import Listed, is_npy, read_list, read_npy, read_raw
from vkrunner.casefiles.yaml.nodes import Node, Scalar, Table
from vkrunner.casefiles.yaml.numbers import literal
from vkrunner.casefiles.yaml.targets import Components, Target, Walk
from vkrunner.data.expressions import Expression, Lanes, Names, compile_expression
from vkrunner.data.expressions.arithmetic import truth
from vkrunner.data.formats import Format
from vkrunner.data.scalars import DType, convert, exact_array
from vkrunner.data.values import CHUNK, Array, Values, listed, uniform
from vkrunner.errors import CaseError, Location

# So few values are worked out as the case loads, and their errors show on any device.
EAGER = 4096

Source = Expression | Listed
Conversion = Callable[[Array, Location | None], Array]


def file_name(node: Node) -> Node | None:
    return node.fields("values").get("file") if isinstance(node, Table) and "file" in node.entries else None


def read_source(
    node: Node, target: Target, names: Names, constants: Names, pointers: dict[int, Node] | None = None
) -> Source:
    """`names` are those of an expression over the target, `constants` those of an item of a list."""
    if isinstance(node, Scalar):
        value = literal(node.value)
        if value is None:
            return compile_expression(node.value, names, node.where)
        return Listed(exact_array([value]), lambda place: node.where, cyclic=True)
    if not isinstance(node, Table):
        return read_list(node, constants, pointers)
    fields = node.fields("values")
    if len(fields) != 1:
        raise node.error("expected either file or cycle")
    if "cycle" in fields:
        return read_list(fields["cycle"], constants)._replace(cyclic=True)
    name = fields["file"]
    return read_npy(name) if is_npy(name) else Listed(_raw_numbers(name, target), lambda place: name.where)


def _raw_numbers(name: Node, target: Target) -> Array:
    data = read_raw(name)
    size = target.parts[0].view.stride if isinstance(target, Components) else target.format.size
    if not len(data) or len(data) % size:
        raise name.error(
            f"the {len(data)} bytes of {name.path()} are not a whole number of {size}-byte elements"
        )
    if not isinstance(target, Components):
        return target.format.decode(data).reshape(-1)
    return Components(target.parts, target.width, len(data) // size).starting_at(0).read(data, name)


def listed_length(source: Source) -> int | None:
    return len(source.numbers) if isinstance(source, Listed) and not source.cyclic else None


def check_length(source: Source, count: int, node: Node, hint: str = "") -> None:
    if isinstance(source, Listed) and source.cyclic and count % len(source.numbers):
        raise node.error(f"a cycle of {len(source.numbers)} does not divide the {count} values")
    if listed_length(source) not in (None, count):
        raise node.error(f"there are {listed_length(source)} values for {count} components{hint}")


def _from_list(
    source: Listed, walk: Walk, conversion: Conversion, group: int, start: int, stop: int
) -> Array:
    places = walk.place(start, stop)
    if source.cyclic:
        places = Lanes(places).index % len(source.numbers)
    numbers = (
        source.numbers[places.start : places.stop] if isinstance(places, range) else source.numbers[places]
    )
    try:
        return conversion(numbers, None)
    except CaseError:
        low, high = 0, len(numbers) // group
        while high - low > 1:  # find the first misfit, for its line
            middle = (low + high) // 2
            try:
                conversion(numbers[low * group : middle * group], None)
                low = middle
            except CaseError:
                high = middle
        conversion(numbers[low * group : high * group], source.locate(int(places[low * group])))
        raise


def _from_expression(
    source: Expression, walk: Walk, conversion: Conversion, mask: Values | None, start: int, stop: int
) -> Array:
    lanes = Lanes(walk.number(start, stop), mask(start, stop) if mask else None)
    numbers = lanes.zero_inactive(source(lanes))
    return conversion(numbers if len(numbers) == stop - start else numbers.repeat(stop - start), source.where)


def make_values(
    source: Source, walk: Walk, conversion: Conversion, mask: Values | None = None, group: int = 1
) -> Values:
    """`group` values, a texel's, are converted together. Where `mask` is false no error counts."""
    values: Values
    if isinstance(source, Listed):
        values = partial(_from_list, source, walk, conversion, group)
    else:
        values = partial(_from_expression, source, walk, conversion, mask)
    if mask is None and is_periodic(source, group):
        return uniform(values(0, 1)) if group == 1 else _cycled(values(0, group), walk.length)
    return listed(values(0, walk.length)) if walk.length <= EAGER else values


def is_periodic(source: Source, group: int) -> bool:
    """Whether every group of values is the same."""
    if isinstance(source, Listed):
        return source.cyclic and group % len(source.numbers) == 0
    return not source.uses or (group > 1 and source.uses == {"c"})


def _cycled(group: Array, count: int) -> Values:
    tiled = np.tile(group, min(count, CHUNK) // len(group))
    return lambda start, stop: (
        tiled[: stop - start] if stop - start <= len(tiled) else np.tile(group, (stop - start) // len(group))
    )


def to_type(dtype: DType) -> Conversion:
    return lambda numbers, where: convert(numbers, dtype, where)


def to_truth(numbers: Array, where: Location | None) -> Array:
    return truth(numbers)


def to_margin(numbers: Array, where: Location | None) -> Array:
    margins = convert(numbers, np.dtype(np.float64), where)
    if not ((margins >= 0) & (margins < np.inf)).all():
        raise CaseError("a tolerance must be finite and not negative", where)
    return margins


def to_channels(format: Format, channels: str, rounded: bool) -> Conversion:
    """Checks that the format can hold the numbers; `rounded`: and gives what it then holds."""
    shared = format.field("e") is not None

    def conversion(numbers: Array, where: Location | None) -> Array:
        rows = numbers.reshape(-1, len(channels))
        result = np.empty(rows.shape, format.dtype)
        for column, channel in enumerate(channels):
            field = format.field(channel)
            assert field is not None
            exact = field.is_integer or field.numeric == "SFLOAT"
            values = convert(rows[:, column], field.storage if exact else np.dtype(np.float64), where)
            if not (exact and field.is_whole):
                low, high = field.value_range
                slack = 0.5 / field.scale if field.scale > 1 else 0
                fits = (values > low - slack) & (values < high + slack) | (values == low) | (values == high)
                if field.numeric == "UFLOAT" and not shared:
                    fits |= np.isnan(values) | (values == np.inf)
                if not fits.all():
                    misfit = values[~fits][0]
                    raise CaseError(f"{misfit:g} does not fit {format.name}, from {low:g} to {high:g}", where)
            result[:, column] = (
                field.decode(field.encode(values)) if rounded and not (exact or shared) else values
            )
        if rounded and shared and channels == format.channels:
            result = format.decode(format.encode(result))
        return result.reshape(-1)

    return conversion
