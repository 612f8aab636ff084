"""Tells whether two reduced cases show one bug, by the unusual things that their modules still have."""

import re
from typing import NamedTuple

from vkrunner.model.case import Case
from vkrunner.triage.reduce.edits import pipelines
from vkrunner.triage.reduce.oracle import WRONG_VALUES, Failing

_FEATURE = re.compile(
    r"""OpExtInst \s %\w+ \s %\w+ \s (\w+)
    | OpType (Int \s \d+ | Float \s \d+ | Matrix)
    | OpVariable \s %\w+ \s (Workgroup)
    | OpCapability \s (VariablePointers)
    | \b Op (?!Type | Constant | Variable | Capability | Ext) (Atomic | SpecConstant | \w+)""",
    re.VERBOSE,
)
# These only carry a value to where it shows, so they say nothing about a bug.
_COMMON = re.compile(
    r"""\w*(Name | Decorate | Equal | Than | Select | Merge | Line) | \w*Convert\w* | Source\w* | String
    | MemoryModel | EntryPoint | ExecutionMode | ModuleProcessed | Function\w*
    | Label | Return(Value)? | Branch\w* | Phi | Unreachable | Undef | Load | Store | AccessChain
    | Int32 | Float32 | CopyObject | Bitcast | [IF](Add | Sub | Mul) | Bitwise\w+ | Logical\w+ | Any | All
    | Composite\w+ | VectorShuffle""",
    re.VERBOSE,
)
_RENAMED = {"LoopMerge": "Loop", "Int8": "Narrow", "Int16": "Narrow"}
_WORD = re.compile(r"\w+|[/%*?]|<<|>>")


def traits(lowered: Case) -> frozenset[str]:
    found = (match for shader in lowered.shaders for match in _FEATURE.findall(str(shader.source)))
    names = ("".join(groups).replace(" ", "") for groups in found)
    renamed = (_RENAMED.get(name, name) for name in names)
    return frozenset(name for name in renamed if not _COMMON.fullmatch(name))


def suspects(case: Case) -> set[str]:
    """The words of the palette that a reduced program still needs."""
    [stage] = pipelines(case)[0].stages
    if stage.shader.language == "spirv":
        return {"pointers"}
    source = str(stage.shader.source)
    words = set(_WORD.findall(source)) | ({"optimize"} if stage.optimizations else set())
    hints = {
        "call": r"\bf\d+\(",
        "vectors": r"vec\d",
        "subgroups": "subgroup",
        "arrays": r"\] v\d",
        "private": "kept",
        "atomicAdd": "atomic",
        "uaddCarry": "Carry|Borrow|Extended",
        "modf": "frexp",
    }
    return words | {word for word, pattern in hints.items() if re.search(pattern, source)}


class Finding(NamedTuple):
    failing: Failing
    traits: frozenset[str]

    def is_like(self, other: "Finding") -> bool:
        """They fail in the same way, and share half of their traits. A crash says more, so two will do."""
        symptom, shared = self.failing.failure.symptom, len(self.traits & other.traits)
        is_close = 2 * shared >= len(self.traits | other.traits) or (symptom != WRONG_VALUES and shared >= 2)
        return is_close and symptom == other.failing.failure.symptom

    def may_hide(self, other: "Finding") -> bool:
        """Whether this case, which is not reduced yet, has all that the other needs to fail."""
        return self.traits >= other.traits and self.failing.failure.symptom == other.failing.failure.symptom

    def stem(self) -> str:
        """For the name of its file."""
        return "_".join([self.failing.failure.status, *sorted(self.traits)[:5]]).lower()
