"""Tells whether two reduced cases show one bug, by the unusual things that their modules still have."""

import re
from typing import NamedTuple

from vkrunner.model.case import Case
from vkrunner.triage.reduce.edits import pipelines
from vkrunner.triage.reduce.oracle import Failing

_FEATURE = re.compile(
    r"""OpExtInst \s %\w+ \s %\w+ \s (\w+)
    | OpType (Int \s \d+ | Float \s \d+ | Vector | Array | Matrix)
    | OpVariable \s %\w+ \s (Workgroup | Private)
    | OpCapability \s (VariablePointers)
    | \b Op (?!Type | Constant | Variable | Capability | Ext) (\w+)""",
    re.VERBOSE,
)
# Nearly every module has some of these, so they say nothing about a bug.
_COMMON = re.compile(
    r"""\w*(Name | Decorate | Equal | Than | Select | Convert | Merge | Line) | Source\w* | String
    | MemoryModel | EntryPoint | ExecutionMode | ModuleProcessed | Function(End | Parameter)?
    | Label | Return(Value)? | Branch\w* | Phi | Unreachable | Undef | Load | Store | AccessChain
    | Int32 | CopyObject | Bitcast | IAdd | ISub | Bitwise\w+ | Logical\w+ | Any | All
    | Composite\w+ | VectorShuffle""",
    re.VERBOSE,
)
_RENAMED = {"LoopMerge": "Loop", "FunctionCall": "Call"}
_WORD = re.compile(r"\w+|[/%*?]|<<|>>")


def traits(lowered: Case) -> frozenset[str]:
    found = (match for shader in lowered.shaders for match in _FEATURE.findall(str(shader.source)))
    names = ("".join(groups).replace(" ", "") for groups in found)
    return frozenset(
        _RENAMED.get(name, name) for name in names if name in _RENAMED or not _COMMON.fullmatch(name)
    )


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
        """They fail in the same way, and share at least half of their traits."""
        is_close = 2 * len(self.traits & other.traits) >= len(self.traits | other.traits)
        return is_close and self.failing.failure.symptom == other.failing.failure.symptom

    def may_hide(self, other: "Finding") -> bool:
        """Whether this case, which is not reduced yet, has all that the other needs to fail."""
        return self.traits >= other.traits and self.failing.failure.symptom == other.failing.failure.symptom

    def stem(self) -> str:
        """For the name of its file."""
        return "_".join([self.failing.failure.status, *sorted(self.traits)[:4]]).lower()
