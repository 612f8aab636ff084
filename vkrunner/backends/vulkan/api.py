"""A thin layer over the C declarations of the `vulkan` package.

Structures are written as dictionaries and become C memory only for the length of a call, so no
pointer can dangle. `sType`, and a count that stands just before its array, are filled in.
"""

import re
from collections.abc import Callable
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any, NamedTuple

from vkrunner.errors import DeviceLost, DriverError, NotSupported, SetupError
from vkrunner.native import load_library
from vkrunner.registry import lookup

Handle = Any
Fields = dict[str, Any]


def _declarations() -> Any:
    # Importing the package would also run its megabyte of wrappers, a tenth of a short run's time.
    package = find_spec("vulkan")
    spec = package and PathFinder.find_spec("_vulkancache", package.submodule_search_locations)
    if spec is None or spec.loader is None:
        raise SetupError("the Python package 'vulkan' was not found: reinstall vkrunner with pip")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.ffi


ffi = _declarations()
lib: Any = load_library(ffi.dlopen, "libvulkan.so.1")
if lib is None:
    raise SetupError(
        "the Vulkan loader was not found: install libvulkan1 (apt) or libvulkan-loader (conda-forge)"
    )
NULL = ffi.NULL


class Next(NamedTuple):
    """A structure for a `pNext`, which does not say what it points to."""

    type: str
    fields: Fields


@cache
def constant(prefix: str, name: str, suffix: str = "") -> int:
    """The value of `VK_<PREFIX>_<NAME><SUFFIX>`."""
    value: int = getattr(lib, f"VK_{prefix}_{name.upper()}{suffix}")
    return value


@cache
def _plan(struct: Any) -> tuple[Fields, dict[str, tuple[Any, str | None]]]:
    """A structure's sType, and for each member that may hold a pointer, its type and its count."""
    members, previous = {}, ""
    for name, field in struct.fields:
        if field.type.kind in ("pointer", "struct", "union"):
            members[name] = field.type, previous if previous.endswith("Count") else None
        previous = name
    if struct.fields[0][0] != "sType":
        return {}, members
    words = re.sub("(?<=[a-z])(?=[A-Z0-9])|(?<=[0-9])(?=[A-Z])", "_", struct.cname.split("Vk", 1)[1])
    return {"sType": constant("STRUCTURE_TYPE", words)}, members


def _marshal(struct: Any, fields: Fields, alive: list[Any]) -> Fields:
    tag, members = _plan(struct)
    result = tag | fields
    for name in members.keys() & fields.keys():
        ctype, count = members[name]
        value = fields[name]
        if count and type(value) is list:
            result.setdefault(count, len(value))
        result[name] = _convert(ctype, value, alive)
    return result


_array_of = cache(lambda item: ffi.typeof(ffi.getctype(item, "[]")))


def _convert(ctype: Any, value: Any, alive: list[Any]) -> Any:
    kind = type(value)
    if kind is dict:
        if ctype.kind in ("struct", "union"):
            return _marshal(ctype, value, alive)
        memory = ffi.new(ctype, _marshal(ctype.item, value, alive))
    elif kind is list:
        memory = ffi.new(_array_of(ctype.item), [_convert(ctype.item, item, alive) for item in value])
    elif kind is str:
        memory = ffi.new("char[]", value.encode())
    elif kind is bytes:
        memory = ffi.from_buffer(value)
        alive.append(memory)
        return ffi.cast(ctype, memory)
    elif kind is Next:
        return _convert(ffi.typeof(value.type + "*"), value.fields, alive)
    else:
        return NULL if value is None else value
    alive.append(memory)
    return memory


def check(name: str, result: int | None) -> None:
    if not result:
        return
    codes = lookup.table("enums")["VkResult"]
    code = next((code for code, value in codes.items() if value == result), result)
    message = f"{name} returned {code}"
    if code == "VK_ERROR_DEVICE_LOST":
        raise DeviceLost(message)
    if name == "vkAllocateMemory":
        raise NotSupported(f"the device has too little memory: {message}")
    raise DriverError(message)


class Function:
    """A Vulkan function. Its arguments are converted to C, and a result other than success is raised."""

    def __init__(self, name: str, pointer: Callable[..., Any]) -> None:
        self._name, self.pointer = name, pointer
        self._types = ffi.typeof(pointer).args

    def evaluate(self, *arguments: Any) -> Any:
        """Call it and return what it returns, unchecked."""
        alive: list[Any] = []
        pairs = zip(self._types, arguments, strict=True)
        return self.pointer(*[_convert(ctype, value, alive) for ctype, value in pairs])

    def call(self, *arguments: Any) -> None:
        check(self._name, self.evaluate(*arguments))

    def get(self, *arguments: Any) -> Any:
        """For a function whose last parameter receives a handle, a number or a structure: return that."""
        result = ffi.new(self._types[-1])
        _set_types(result, 1)
        self.call(*arguments, result)
        return result[0]

    def get_all(self, *arguments: Any) -> Any:
        """For a function that ends in a count and an array. The items live only as long as the array."""
        count = ffi.new("uint32_t*")
        self.call(*arguments, count, None)
        items = ffi.new(_array_of(self._types[-1].item), count[0])
        _set_types(items, count[0])
        self.call(*arguments, count, items)
        return items


def _set_types(items: Any, count: int) -> None:
    """Set `sType` in structures that Vulkan is to fill in."""
    ctype = ffi.typeof(items).item
    if ctype.kind == "struct" and (tag := _plan(ctype)[0]):
        for index in range(count):
            items[index].sType = tag["sType"]


@cache
def _exported(name: str) -> Function:
    return Function(name, getattr(lib, name))


def extension_function(name: str, address: Any) -> Function:
    """The function at an address from vkGetInstanceProcAddr or vkGetDeviceProcAddr."""
    if not address:
        raise DriverError(f"the driver offers the extension of {name}, but not that function")
    return Function(name, ffi.cast(f"PFN_{name}", address))


def call(name: str, *arguments: Any) -> None:
    _exported(name).call(*arguments)


def get(name: str, *arguments: Any) -> Any:
    return _exported(name).get(*arguments)


def get_all(name: str, *arguments: Any) -> Any:
    return _exported(name).get_all(*arguments)


def new(struct: str, **fields: Any) -> Any:
    """A structure for Vulkan to fill in. The caller keeps alive what it points to."""
    ctype = ffi.typeof(struct + "*")
    return ffi.new(ctype, _plan(ctype.item)[0] | fields)


def text(characters: Any) -> str:
    data: bytes = ffi.string(characters)
    return data.decode(errors="replace")
