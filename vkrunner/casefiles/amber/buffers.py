"""BUFFER and IMAGE, with their initializers."""

import io

import numpy as np

from vkrunner.casefiles.amber.script import Buffer, Script, new_name
from vkrunner.casefiles.amber.source import locate, words_of
from vkrunner.casefiles.amber.types import read_data_type, read_format
from vkrunner.casefiles.common.data import DataType, Elements, parse_elements
from vkrunner.casefiles.common.drawing import read_extent
from vkrunner.casefiles.common.line import Line
from vkrunner.casefiles.common.numbers import BadNumber, Notation, parse_array
from vkrunner.casefiles.files import MAX_DATA, read_bytes, read_text
from vkrunner.data.series import Series
from vkrunner.data.values import raw, uniform
from vkrunner.errors import CaseError, Location

MAX_PNG_PIXELS = 1 << 26

_DIMENSIONS = {"DIM_1D": 1, "DIM_2D": 2, "DIM_3D": 3}
_AXES = ("WIDTH", "HEIGHT", "DEPTH")
_LEVELS_AND_SAMPLES = ("MIP_LEVELS", "SAMPLES")


def declare_buffer(script: Script, line: Line) -> None:
    name = new_name(line, "buffer", script.buffers)
    if line.choice("kind of buffer", ("DATA_TYPE", "FORMAT")) == "FORMAT":
        buffer = Buffer(name, line.where, read_format(line).tight())
        for option in line.options((*_LEVELS_AND_SAMPLES, "FILE")):
            if option == "FILE":
                _load_file(script, line, buffer)
            elif option == "SAMPLES":
                buffer.samples = _read_count(line, option)
            else:
                buffer.levels = _read_count(line, option)
    else:
        buffer = Buffer(name, line.where, read_data_type(script, line))
        _size_and_fill(script, line, buffer)
    script.buffers[name] = buffer


def _size_and_fill(script: Script, line: Line, buffer: Buffer) -> None:
    form = line.choice("initializer", ("DATA", "SIZE", "WIDTH"))
    if form == "DATA":
        _read_data(script, line, buffer)
    elif form == "SIZE":
        stated = buffer.count = line.integer("the number of elements")
        source, is_text = line.peek().lower(), "TEXT" in line.words[-2:-1]
        _initialize(script, line, buffer)
        # Some of the CTS's own scripts count a text file of scalars in vectors of four.
        counts_vectors = is_text and buffer.kind.width == 1 and buffer.count == 4 * stated
        if buffer.count != stated and not counts_vectors:
            line.fail(f"SIZE says {stated} elements, and the {source} holds {buffer.count}")
    else:
        width = read_extent(line, "the width")
        line.expect("HEIGHT")
        height = read_extent(line, "the height")
        buffer.resize(width, height)
        source = line.peek().lower()
        if line.peek():
            _initialize(script, line, buffer)
        if buffer.count != width * height:
            line.fail(
                f"WIDTH and HEIGHT say {width * height} elements, and the {source} holds {buffer.count}"
            )


def declare_image(script: Script, line: Line) -> None:
    name = new_name(line, "buffer", script.buffers)
    kind: DataType | None = None
    dimensions, given = 0, {}
    for option in line.options(("FORMAT", "DATA_TYPE", *_DIMENSIONS, *_AXES, *_LEVELS_AND_SAMPLES)):
        if option in _DIMENSIONS:
            dimensions = _DIMENSIONS[option]
        elif option in ("FORMAT", "DATA_TYPE"):
            kind = read_format(line) if option == "FORMAT" else read_data_type(script, line)
        else:
            given[option] = _read_count(line, option)
    if line.peek() not in _INITIALIZERS:
        line.finish()
    missing = [axis for axis in _AXES[: dimensions or 1] if axis not in given]
    if kind is None or missing:
        line.fail(f"the image needs a {missing[0] if missing else 'FORMAT or DATA_TYPE'}")
    buffer = Buffer(name, line.where, kind.tight(), dimensions=dimensions or 2)
    if any(given.get(axis, 1) > 1 for axis in _AXES[buffer.dimensions :]):
        line.fail(f"a {buffer.dimensions}D image has no {' or '.join(_AXES[buffer.dimensions :])}")
    buffer.levels, buffer.samples = (given.get(option, 1) for option in _LEVELS_AND_SAMPLES)
    buffer.resize(*(given.get(axis, 1) for axis in _AXES))
    texels = buffer.count
    if line.peek():
        _initialize(script, line, buffer)
    if buffer.count != texels:
        line.fail(f"the image has {texels} texels, and its data has {buffer.count}")
    script.buffers[name] = buffer


def _read_count(line: Line, option: str) -> int:
    if option == "SAMPLES":
        return line.power_of_two("number of samples", 64)
    if option == "MIP_LEVELS":
        return line.integer("the number of levels", 1, 17)
    return read_extent(line, f"the {option.lower()}")


def _initialize(script: Script, line: Line, buffer: Buffer) -> None:
    line.lookup("initializer", _INITIALIZERS)(script, line, buffer)


def _fill(script: Script, line: Line, buffer: Buffer) -> None:
    word, dtypes = line.word("a value"), [part.view.dtype for part in buffer.kind.element.parts]
    by_type = {dtype: uniform(parse_array([word], dtype, line.where, line.notation)) for dtype in set(dtypes)}
    buffer.content = Elements(buffer.kind, tuple(by_type[dtype] for dtype in dtypes), buffer.count)


def _fill_series(script: Script, line: Line, buffer: Buffer) -> None:
    if buffer.kind.width > 1:
        line.fail("SERIES_FROM needs a scalar type")
    dtype = buffer.kind.element.parts[0].view.dtype
    exact = np.dtype(np.float64) if dtype.kind == "f" else dtype
    first = line.scalar(exact)
    line.expect("INC_BY")
    values = Series(first.item(), line.scalar(exact).item(), dtype, line.where)
    for index in (0, max(buffer.count - 1, 0)):  # raises now if either end does not fit
        values(index, index + 1)
    buffer.content = Elements(buffer.kind, (values,), buffer.count)


def _read_data(script: Script, line: Line, buffer: Buffer) -> None:
    start = script.source.where
    words, text = script.source.data(line)
    _set_words(buffer, words, text, start)


def _set_words(buffer: Buffer, words: list[str], text: str, start: Location) -> None:
    try:
        elements = parse_elements(words, buffer.kind, buffer.where, Notation.AMBER)
    except BadNumber as error:
        raise CaseError(error.message, locate(error.word, text, start) or buffer.where) from None
    buffer.content, buffer.count = elements, elements.count


def _load_file(script: Script, line: Line, buffer: Buffer) -> None:
    form = next(line.options(("TEXT", "BINARY", "PNG")), "PNG")
    path = script.folder / line.word("a file name")
    if form == "TEXT":
        text = read_text(path, line.where)
        return _set_words(buffer, words_of(text), text, Location(str(path), 1))
    data = read_bytes(path, MAX_DATA, line.where)
    if form == "PNG":
        buffer.use_as_texels(line.where)
        if buffer.kind.stride != 4:
            line.fail("a PNG file gives 8-bit RGBA texels, so the format must have 4 bytes")
        size, data = _decode_png(data, line)
        buffer.resize(*size)
    if len(data) % buffer.kind.stride:
        line.fail(f"the file's {len(data)} bytes are not a whole number of elements of {buffer.kind.stride}")
    buffer.content = raw(data)
    buffer.count = len(data) // buffer.kind.stride


def _decode_png(data: bytes, line: Line) -> tuple[tuple[int, int], bytes]:
    from PIL import PngImagePlugin

    try:
        with PngImagePlugin.PngImageFile(io.BytesIO(data)) as image:
            if image.width * image.height > MAX_PNG_PIXELS:
                line.fail(f"the picture has more than {MAX_PNG_PIXELS} pixels")
            return image.size, image.convert("RGBA").tobytes()
    except (OSError, SyntaxError, ValueError) as error:
        line.fail(f"the PNG file cannot be read: {error}")


_INITIALIZERS = {"DATA": _read_data, "FILL": _fill, "SERIES_FROM": _fill_series, "FILE": _load_file}
