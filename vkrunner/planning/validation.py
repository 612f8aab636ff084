"""Keeps invalid modules from the driver, and says where in the source they are wrong."""

from collections.abc import Container

from vkrunner.errors import CaseError, Location, NotSupported
from vkrunner.model.pipelines import Shader
from vkrunner.planning.compiled import locate
from vkrunner.planning.environments import validation_rules
from vkrunner.planning.places import location_in
from vkrunner.planning.spirv_tools import RELAXATIONS, Complaint, find_validator

# Vulkan came to forbid layout decorations that nothing reads, as on Workgroup variables, after years
# in which compilers and its own conformance tests wrote them. The validator stops at its first
# complaint, so such a module is held to SPIR-V's own rules alone.
_HARMLESS = "VUID-StandaloneSpirv-None-10684"


def validate(shader: Shader, binary: bytes, version: tuple[int, int], supported: Container[str]) -> None:
    validator, rules = find_validator(), validation_rules(shader, version)
    allowed = frozenset(feature for feature in RELAXATIONS if feature in supported)
    complaint = validator(binary, rules, allowed)
    if complaint and _HARMLESS in complaint.message:
        rules = f"spv1.{version[1]}"
        complaint = validator(binary, rules, allowed)
    if complaint is None:
        return
    for feature in RELAXATIONS.keys() - allowed:
        if validator(binary, rules, allowed | {feature}) is None:
            raise NotSupported(f"the device lacks {feature}, which shader '{shader.name}' needs")
    raise CaseError(
        f"shader '{shader.name}' is not valid for {rules}: {complaint.message}",
        _place(shader, binary, complaint),
    )


def _place(shader: Shader, binary: bytes, complaint: Complaint) -> Location:
    if shader.language == "spirv" and complaint.instruction:
        return location_in(shader, binary, complaint.instruction - 1)
    return locate(shader, None)
