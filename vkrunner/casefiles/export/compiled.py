"""Compiles a case for no device in particular, and tells what it would need of one."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from types import MappingProxyType

from vkrunner.casefiles.common.literals import CONTINUATION, check_text_size
from vkrunner.data.values import POISON
from vkrunner.errors import CaseError, Location, NotSupported
from vkrunner.model.case import Case
from vkrunner.model.plan import Plan
from vkrunner.model.program import LinkedStage
from vkrunner.model.settings import Settings
from vkrunner.model.whole_words import in_whole_words
from vkrunner.planning.environments import vulkan_for
from vkrunner.planning.planner import Planner
from vkrunner.planning.purpose import check_purpose
from vkrunner.registry import lookup

MAX_UNROLLED = 1 << 20  # commands that a repeat may become, where the format has no loop for it

FLOAT_CONTROL = re.compile(r"shader(SignedZeroInfNan|Denorm|RoundingMode)\w+Float\d\d")
_INCLUDE = re.compile(r"#\s*include\b")

# The lines of a script that ask for a requirement. None if the format has no words for it.
Spelling = Callable[[str], list[str] | None]


class AnyDevice:
    """An offer that meets every requirement, and notes what the planner asks of it."""

    shader_limits: Mapping[str, float] = MappingProxyType({})
    matrix_shapes = None

    def __init__(self) -> None:
        self._asked: list[tuple[list[str], str]] = []
        # Our compilers use float controls where they are offered, and the module would then need them.
        names = (name for name in lookup.requirement_names() if not FLOAT_CONTROL.search(name))
        # A portability subset is a lack, and would add requirements that no other device lists.
        self.supported: Mapping[str, str] = {
            name: "" for name in names if name != "VK_KHR_portability_subset"
        }

    def require(self, alternatives: Iterable[str], reason: str = "") -> set[str]:
        self._asked.append((list(alternatives), reason))
        return set()

    def plan(self, case: Case) -> Plan:
        """A case that tests nothing is refused, since as a script it would pass."""
        plan = Planner(case, self, Settings(printing=False)).plan()
        check_purpose(case, plan)
        return in_whole_words(plan)

    def lines(self, spell: Spelling, program: str, where: Location, breaks: str = "") -> Iterator[str]:
        """Declares what was asked for. What a module implies may be left out, since vkrunner infers it.

        `breaks` is a pattern for the names that `program`, the format's own runner, is better off without.
        """
        implied = {name.rpartition(".")[2] for names, reason in self._asked if reason for name in names}
        if "variablePointers" in implied:
            implied.add("variablePointersStorageBuffer")
        for names, _ in self._asked:
            member = names[0].rpartition(".")[2]
            known = [lines for lines in map(spell, names) if lines is not None]
            if member in implied and (not known or re.fullmatch(breaks, member)):
                yield f"# The shader needs {member}, which {program} cannot ask for."
            elif known:
                yield from min(known, key=len)
            else:
                raise NotSupported(f"a script for {program} cannot require {member}", where)


def checked_script(lines: Iterable[str], load: Callable[[str, Path], Case], suffix: str, case: Case) -> str:
    """The text of a script, once it has been read back and compiled."""
    lines = list(lines)
    text = "\n".join([*lines, ""])
    check_text_size(text, case.where)
    try:
        AnyDevice().plan(load("\n".join([*map(_abridged, lines), ""]), Path(f"script{suffix}")))
    except CaseError as error:
        raise NotSupported(f"as a script this would be an error: {error.message}", case.where) from None
    return text


def _abridged(command: str) -> str:
    """A long check keeps its first row of values. The rest would take long to read, and show no more."""
    is_check = command.startswith(("EXPECT ", "probe "))
    return " ".join(command.split(CONTINUATION, 2)[:2]) if is_check else command


def heading(case: Case) -> Iterator[str]:
    """Comment lines."""
    yield from (f"# {line}".rstrip() for line in case.description.splitlines())
    yield f"# Converted from {Path(case.where.file).name!a}. Outputs start as a pattern, such as {POISON:#x}."


def vulkan_version(case: Case, plan: Plan) -> str:
    """The oldest that has what the case requires and the SPIR-V of its modules, as in `1.2`."""
    modules = (module for program in plan.programs.values() for module in program.modules)
    needed = [vulkan_for(module.reflection.version).removeprefix("vulkan") for module in modules]
    asked = [name for name in case.requires if name.startswith("VK_VERSION_")]
    return max(["1.0", *needed, *(name.removeprefix("VK_VERSION_").replace("_", ".") for name in asked)])


def own_text(module: LinkedStage) -> str | None:
    """The shader's GLSL or assembly, if that alone gives the module."""
    shader = module.stage.shader
    if shader.language not in ("glsl", "spirv") or isinstance(shader.source, bytes):
        return None
    is_changed = shader.defines or module.stage.optimizations or _INCLUDE.search(shader.source)
    return None if is_changed else shader.source
