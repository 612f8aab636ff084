"""Keeps invalid modules from the driver, and says where in the source they are wrong."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

import spvasm
from spvasm import ir
from vkrunner.errors import CaseError, Location, NotSupported
from vkrunner.model.pipelines import Shader
from vkrunner.model.places import locate, location_in
from vkrunner.planning.environments import validation_rules
from vkrunner.planning.spirv_tools import RELAXATIONS, Complaint, Validator, find_validator
from vkrunner.planning.tools import Tools

_UNREAD_LAYOUT = "VUID-StandaloneSpirv-None-10684"
# How the validator's parser words an opcode or an enumerant that its grammar lacks.
_UNKNOWN_WORD = re.compile(r"Invalid (opcode|extended instruction (number|import)|[\w -]+ operand):? ")


@lru_cache(64)
def _complaint(validator: Validator, binary: bytes, rules: str, features: frozenset[str]) -> Complaint | None:
    complaint = validator.check(binary, rules, features)
    if complaint and complaint.message.startswith("Invalid source language") and _is_in_grammar(binary):
        binary = _without_source_language(binary)
        complaint = validator.check(binary, rules, features)
    if complaint and _UNREAD_LAYOUT in complaint.message:
        from vkrunner.planning.unread_layouts import without_unread_layouts

        copy, positions = without_unread_layouts(binary)
        complaint = validator.check(copy, rules, features)
        if complaint and 0 < complaint.instruction <= len(positions):
            complaint = complaint._replace(instruction=positions[complaint.instruction - 1] + 1)
    return complaint


def _without_source_language(binary: bytes) -> bytes:
    """An old validator has not heard of Slang, and the name of the language changes no rule."""
    module = ir.parse(binary)
    for each in module.declarations:
        if each.op == "OpSource":
            each.operands = (0, *each.operands[1:])
    return ir.write(module)


def validate(shader: Shader, binary: bytes, supported: Mapping[str, str], tools: Tools) -> list[str]:
    """Raises CaseError for an invalid module. Gives the further features that a valid one relies on."""
    validator, rules = find_validator(tools), validation_rules(binary)

    def complaint_with(features: Iterable[str]) -> Complaint | None:
        return _complaint(validator, binary, rules, frozenset(features))

    # A feature of the device's core version is always enabled. One of an extension must be asked for.
    enabled = {name for name in RELAXATIONS if supported.get(name) == "" and validator.knows(name)}
    if complaint_with(enabled) is None:
        return []
    features = set(filter(validator.knows, RELAXATIONS))
    if complaint := complaint_with(features):
        _refuse_old_validator(shader, binary, complaint, supported)
        message = f"shader '{shader.name}' is not valid for {rules}: {complaint.message}"
        raise CaseError(message, _place(shader, binary, complaint))
    # Leave out what the module can do without, first of all what the device lacks.
    for name in sorted(RELAXATIONS, key=supported.__contains__):
        if name in features - enabled and complaint_with(features - {name}) is None:
            features.remove(name)
    return sorted(features - enabled)


def _refuse_old_validator(
    shader: Shader, binary: bytes, complaint: Complaint, supported: Mapping[str, str]
) -> None:
    """Raise NotSupported if the complaint is only that the module is newer than the validator."""
    too_old = f"this spirv-val is too old for shader '{shader.name}'"
    for feature, relaxation in RELAXATIONS.items():
        if relaxation.old_rule and relaxation.old_rule in complaint.message:
            if feature not in supported:
                raise NotSupported(f"the device lacks {feature}, which shader '{shader.name}' needs")
            raise NotSupported(f"{too_old}, which relies on {feature}: install a newer spirv-tools")
    if _UNKNOWN_WORD.match(complaint.message) and _is_in_grammar(binary):
        raise NotSupported(f"{too_old} ({complaint.message}): install a newer spirv-tools")


def _is_in_grammar(binary: bytes) -> bool:
    try:
        spvasm.disassemble(binary)
    except spvasm.Error:
        return False
    return True


def _place(shader: Shader, binary: bytes, complaint: Complaint) -> Location:
    if shader.language == "spirv" and complaint.instruction:
        return location_in(shader, binary, complaint.instruction - 1)
    return locate(shader, None)
