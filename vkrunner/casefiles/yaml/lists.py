"""Numbers that are written out, in a list or in a file."""

import re
from functools import partial

import numpy as np

from vkrunner.casefiles.files import MAX_DATA, file_size, read_bytes
from vkrunner.casefiles.yaml.nodes import Node, Packed, Scalar
from vkrunner.casefiles.yaml.numbers import number
from vkrunner.data.expressions.compiler import Names
from vkrunner.data.scalars import Number, exact_array
from vkrunner.data.values import Array, Bytes

_POINTER = r"(?s)\s*device_address\(\s*([^\s()]+)\s*\)\s*(?:\+(.*))?"


def length(node: Node) -> int:
    return len(node.words if isinstance(node, Packed) else node.flat())


def _quickly(words: list[str]) -> Array | None:
    """The numbers, if one of Python's conversions takes all the words. That is far quicker than `number`."""
    for parse in (int, partial(int, base=0), float):
        try:
            numbers: list[Number] = list(map(parse, words))
        except ValueError:
            continue
        if parse is not float:
            signed_zero = 0 in numbers and re.search(r"-0\s*,", ",".join(words) + ",")
            return None if signed_zero else exact_array(numbers)
        array = np.array(numbers)
        # An integer this large has lost digits, and an infinity may be an overflow.
        places = np.flatnonzero(np.abs(array) >= 2**53).tolist()
        large = (words[k].strip().lstrip("+-").replace("_", "") for k in places)
        exact = all(word == "inf" or (not word.isdigit() and float(word) < np.inf) for word in large)
        return array if exact else None
    return None


def read_list(node: Node, names: Names | None, pointers: dict[int, Node] | None = None) -> Array:
    """Where `pointers` is given, it gets the buffer of each `device_address(...)`, by place in the list."""
    words = node.words if isinstance(node, Packed) else [item.text() for item in node.flat()]
    if not words:
        raise node.error("the list is empty")
    array = _quickly(words)
    if array is None:
        array = exact_array([_item(k, item, names, pointers) for k, item in enumerate(node.flat())])
    return array


def _item(place: int, item: Node, names: Names | None, pointers: dict[int, Node] | None) -> Number:
    pointer = re.fullmatch(_POINTER, item.text()) if "device_address" in item.text() else None
    if pointer is None:
        return number(item, names)
    if pointers is None:
        raise item.error("device_address() can only be an item of the list that initializes a buffer")
    pointers[place] = Scalar(item.source, item.line, 0, pointer[1])
    return number(Scalar(item.source, item.line, 0, pointer[2] or "0"), names)


def is_npy(name: Node) -> bool:
    return name.text().endswith(".npy")


def read_npy(name: Node) -> Array:
    file_size(name.path(), MAX_DATA, name.where)
    try:
        array = np.lib.format.open_memmap(name.path(), mode="r")
    except Exception as error:  # NumPy's header parser raises errors of many kinds
        raise name.error(f"cannot read {name.path()} as a NumPy array: {error}") from None
    if array.dtype.kind not in "biuf" or not array.size:
        raise name.error(f"{name.path()} holds no integers or floats")
    numbers = np.asarray(array, array.dtype.newbyteorder("=")).reshape(-1)
    return _from_long_doubles(numbers) if array.itemsize > 8 else numbers


def _from_long_doubles(numbers: Array) -> Array:
    """A failure saves a struct of floats and 64-bit integers in that type, since it holds both."""
    with np.errstate(all="ignore"):
        exact = numbers.astype(np.float64).astype(object)
        for dtype, least, end in ((np.int64, -(2.0**63), -(2.0**53)), (np.uint64, 2.0**53, 2.0**64)):
            is_long = (numbers >= least) & (numbers < end)
            exact[is_long] = numbers[is_long].astype(dtype).astype(object)
    return exact


def read_raw(name: Node) -> Bytes:
    return np.frombuffer(read_bytes(name.path(), MAX_DATA, name.where), np.uint8)
