"""Lookups in the tables that `tools/generate_vulkan.py` makes from vk.xml and from glslang."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from spvasm.errors import suggestion
from vkrunner.errors import CaseError, Location

MASKS = ("VkCullMode", "VkColorComponent")  # the enumerations whose values are bits


@cache
def table(name: str) -> dict[str, Any]:
    path = Path(__file__).with_name("tables") / f"{name}.json"
    rows: dict[str, Any] = json.loads(path.read_bytes())["rows"]
    return rows


def formats() -> dict[str, Any]:
    """Uncompressed formats by name: `value`, `size`, `packed` bits, `components` and `spirv` name.

    A component is its letter, bits and numeric format; a packed format lists the highest bits first.
    """
    return table("formats")


def _prefix(kind: str) -> str:
    """`VkCompareOp` gives `VK_COMPARE_OP_`."""
    return re.sub("(?<!^)(?=[A-Z])", "_", kind).upper() + "_"


def _short(kind: str, name: str) -> str:
    """`VK_CULL_MODE_FRONT_BIT` gives `front`."""
    return re.sub("(_BIT)?(_EXT|_KHR|_NV)?$", "", name.upper().removeprefix(_prefix(kind))).lower()


@cache
def enumerants(kind: str) -> dict[str, int]:
    """The values of an enumeration such as `VkCompareOp` or `VkCullMode`, by names like `less_or_equal`."""
    values: dict[str, int] = {}
    for name, value in table("enums")[kind].items():
        values.setdefault(_short(kind, name), value)
    return values


def enumerant(kind: str, word: str, where: Location) -> int:
    """The value of a short or full name, in either case; `A|B` joins the bits of a mask."""
    if "|" in word and kind not in MASKS:
        raise CaseError(f"a {kind} is one value, and not a mask such as '{word[:80]}'", where)
    values, result = enumerants(kind), 0
    for part in word.split("|"):
        name = _short(kind, part.strip())
        if name not in values:
            raise CaseError(f"'{part.strip()}' is not a {kind}{suggestion(name, values)}", where)
        result |= values[name]
    return result


def enumerant_name(kind: str, value: int) -> str:
    """The short name of a value."""
    return next(name for name, known in enumerants(kind).items() if known == value)


@cache
def requirement_names() -> frozenset[str]:
    """All that a case can require: versions, extensions, features and some properties.

    A feature is there twice: alone, and after its structure, as in `Vulkan12Features.shaderInt8`.
    """
    names = set(table("extensions"))
    for struct, row in table("features").items():
        names.update(row["members"], (f"{struct}.{member}" for member in row["members"]), row["from"])
    for alternatives in table("spirv").values():
        names.update(alternatives)
    names.update(f"subgroup.{operation}" for operation in enumerants("VkSubgroupFeature"))
    names.update(f"subgroup_stage.{stage}" for stage in enumerants("VkShaderStage"))
    return frozenset(names)


def check_requirement(name: str, where: Location) -> str:
    """Refuse a name that no device could have, since a typo would skip its case for ever.

    An extension newer than the tables is let through, unless it is nearly the name of a known one.
    """
    known = requirement_names()
    if name in known:
        return name
    if re.fullmatch(r"VK_[A-Z]+_[a-z0-9_]+", name):
        import difflib

        if not difflib.get_close_matches(name[:100], known, n=1, cutoff=0.92):
            return name
    raise CaseError(f"'{name}' is not a Vulkan feature or extension{suggestion(name, known)}", where)
