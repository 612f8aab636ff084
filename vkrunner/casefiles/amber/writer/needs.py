"""What a case requires, in words that Amber knows. It enables only the features that a script lists."""

import re
from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType

from vkrunner.errors import Location, NotSupported
from vkrunner.registry import lookup

# A structure of vk.xml → Amber's name for it. Amber knows the members of these alone.
_STRUCTURES = {
    "Features": "",
    "VariablePointersFeatures": "VariablePointerFeatures.",
    "ShaderFloat16Int8Features": "Float16Int8Features.",
    "8BitStorageFeatures": "Storage8BitFeatures.",
    "16BitStorageFeatures": "Storage16BitFeatures.",
    "SubgroupSizeControlFeatures": "SubgroupSizeControl.",
    "VulkanMemoryModelFeatures": "VulkanMemoryModelFeatures.",
    "ZeroInitializeWorkgroupMemoryFeatures": "ZeroInitializeWorkgroupMemoryFeatures.",
    "ShaderSubgroupExtendedTypesFeatures": "ShaderSubgroupExtendedTypesFeatures.",
}
_OPERATIONS = ("basic", "vote", "arithmetic", "ballot", "shuffle", "shuffle_relative", "clustered", "quad")
_FLOAT_CONTROL = re.compile(r"shader(SignedZeroInfNan|Denorm|RoundingMode)\w+Float\d\d")
# The language has these, but the amber program never queries them, and so fails on every device.
_REFUSED_BY_PROGRAM = re.compile(rf"variablePointers\w*|{_FLOAT_CONTROL.pattern}")


def _declarations(name: str) -> list[str] | None:
    group, _, member = name.rpartition(".")
    if name.startswith("VK_VERSION"):
        return []
    if name.startswith("VK_"):
        is_instance = lookup.table("extensions").get(name, {}).get("instance")
        return [f"{'INSTANCE' if is_instance else 'DEVICE'}_EXTENSION {name}"]
    if group == "subgroup" and member in _OPERATIONS:
        return [f"DEVICE_FEATURE SubgroupSupportedOperations.{member.replace('_r', 'R')}"]
    if name == "subgroup_stage.compute":
        return []  # every device has it
    if _FLOAT_CONTROL.fullmatch(member):
        return [f"DEVICE_PROPERTY FloatControlsProperties.{member}"]
    for structure, prefix in _STRUCTURES.items():
        if member in lookup.table("features")[structure]["members"] and "ChainsVisibility" not in member:
            return [f"DEVICE_FEATURE {prefix}{member}"]
    return None


class Needs:
    """Stands for a device that has everything, and notes what the planner asks of it."""

    shader_limits: Mapping[str, float] = MappingProxyType({})
    matrix_shapes = None

    def __init__(self) -> None:
        self._asked: list[tuple[list[str], str]] = []

    @property
    def supported(self) -> Mapping[str, str]:
        return dict.fromkeys(lookup.requirement_names(), "")

    def require(self, alternatives: Iterable[str], reason: str = "") -> set[str]:
        self._asked.append((list(alternatives), reason))
        return set()

    def lines(self, where: Location) -> Iterator[str]:
        implied = {name.rpartition(".")[2] for names, reason in self._asked if reason for name in names}
        if "variablePointers" in implied:
            implied.add("variablePointersStorageBuffer")
        for names, _ in self._asked:
            member = names[0].rpartition(".")[2]
            known = [lines for lines in map(_declarations, names) if lines is not None]
            if member in implied and (not known or _REFUSED_BY_PROGRAM.fullmatch(member)):
                yield f"# The shader needs {member}, which the amber program cannot ask for."
            elif known:
                yield from min(known, key=len)
            else:
                raise NotSupported(f"AmberScript cannot require {member}", where)
