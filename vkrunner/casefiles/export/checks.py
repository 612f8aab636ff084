"""An expectation as flat arrays, and its tolerances as the bounds of what passes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from vkrunner.casefiles.common.data import AMBER_EPSILON
from vkrunner.casefiles.common.literals import check_size
from vkrunner.casefiles.export.bounds import furthest_within
from vkrunner.data.compare import Margins, holds
from vkrunner.data.layout import byte_positions
from vkrunner.data.scalars import SCALARS, DType
from vkrunner.data.values import POISON, Array, Raw, Values
from vkrunner.errors import Location, NotSupported
from vkrunner.model.memory import OTHER_POISON, initial_bytes
from vkrunner.model.plan import Plan
from vkrunner.model.resources import Resource
from vkrunner.model.steps import ExpectValues, Relation
from vkrunner.verify.judge import margins_of

EXACT = Margins()
_BOUNDS: tuple[Relation, ...] = (">=", "<=")
_INCLUSIVE: dict[Relation, Relation] = {"<": "<=", ">": ">="}


def evaluated(values: Values, count: int) -> Array:
    return np.ascontiguousarray(np.broadcast_to(values(0, count), count))


def runs(is_break: Array) -> list[slice]:
    """Divides some items into runs. `is_break` says for each item but the first whether it starts one."""
    starts = [0, *(np.flatnonzero(is_break) + 1).tolist()]
    return list(map(slice, starts, [*starts[1:], len(is_break) + 1]))


@dataclass(frozen=True)
class Check:
    where: Location
    resource: str
    dtype: DType
    positions: Array  # in bytes
    expected: Array
    relation: Relation = "=="
    margins: Margins = EXACT

    @classmethod
    def of(cls, step: ExpectValues) -> "Check":
        if step.alternatives:
            raise NotSupported("scripts have nothing like any_of", step.where)
        check_size(step.view.end(step.first + step.count), step.where)
        positions = byte_positions(step.view, np.arange(step.first, step.first + step.count))
        check = cls(
            step.where,
            step.resource,
            step.view.dtype,
            positions,
            evaluated(step.values, step.count),
            step.relation,
        )
        if step.tolerances:
            given = margins_of(step.tolerances, 0, step.count)
            check = replace(check, margins=Margins(*map(_collapsed, given)))
        return check.masked(step.mask)

    def masked(self, mask: Values | None) -> "Check":
        return self.select(evaluated(mask, len(self.expected)) != 0) if mask else self

    def select(self, chosen: Array | slice) -> "Check":
        margins = Margins(*(each[chosen] if isinstance(each, np.ndarray) else each for each in self.margins))
        return replace(
            self, positions=self.positions[chosen], expected=self.expected[chosen], margins=margins
        )

    @property
    def has_margin(self) -> bool:
        return any(np.any(each) for each in self.margins)

    def passes(self, got: Array) -> Array:
        return holds(got, self.relation, self.expected, self.margins)

    def runs(self) -> list[slice]:
        """Each stretch of its values that lie back to back in memory."""
        return runs(np.diff(self.positions) != self.dtype.itemsize) if len(self.positions) else []

    def as_bounds(self) -> list["Check"]:
        """Checks with no tolerance that pass the same values."""
        if self.relation == "!=":
            raise NotSupported("scripts have no tolerance for values that must differ", self.where)
        is_finite = np.isfinite(self.expected)
        finite = self.select(is_finite)
        bounds = [replace(self.select(~is_finite), margins=EXACT)]  # No tolerance applies to these.
        for relation in _BOUNDS:
            if self.relation in ("==", relation):
                edge = furthest_within(finite.expected, finite.margins, self.dtype, upwards=relation == "<=")
                bounds.append(replace(finite, expected=edge, relation=relation, margins=EXACT))
        return [check for check in bounds if len(check.expected)]

    def in_own_type(self) -> list["Check"]:
        """Checks that pass the same values, where the expected ones are finer than the type."""
        with np.errstate(over="ignore"):
            stored = self.expected.astype(self.dtype)
        fits = holds(stored, "==", self.expected)
        exact, between = replace(self, expected=stored).select(fits), self.select(~fits)
        # No value of the type equals one of `between`.
        between = replace(between, relation=_INCLUSIVE.get(self.relation, self.relation))
        checks = [exact] if fits.any() else []
        return checks if fits.all() else checks + between.as_bounds()


def checks_of(step: ExpectValues) -> list[Check]:
    """With expected values of the resource's own type."""
    check = Check.of(step)
    if check.dtype.itemsize < 8 and step.tolerances == (AMBER_EPSILON,):
        check = replace(check, margins=EXACT)  # finer than the type
    return [check] if check.expected.dtype == check.dtype else check.in_own_type()


def alarm_commands(plan: Plan, spell: Callable[[Check], Iterable[str]]) -> Iterator[str]:
    """Checks that no module of ours has set its alarm, each after a comment; see `CompiledStage.alarms`."""
    first_word, zero = np.zeros(1, int), np.zeros(1, np.uint32)
    for program in plan.programs.values():
        for name, meanings in program.alarms.items():
            yield f"# Otherwise {', or '.join(meanings.splitlines())}."
            yield from spell(Check(program.pipeline.where, name, zero.dtype, first_word, zero))


def with_failing_starts(plan: Plan) -> Plan:
    """Scripts know no poison. Where a check of values would pass on it, fill the buffer with what fails."""
    resources = dict(plan.resources)
    checks: dict[str, list[Check]] = {}
    for step in plan.steps:
        if isinstance(step, ExpectValues) and resources[step.resource].content is None:
            checks.setdefault(step.resource, []).extend(checks_of(step))
    for name, of_resource in checks.items():
        check_size(resources[name].size, resources[name].where)
        for word in (POISON, OTHER_POISON, 0, 0xFFFFFFFF):
            if not any(each.passes(_filler_at(each, word)).any() for each in of_resource):
                resources[name] = replace(resources[name], content=Raw(initial_bytes(resources[name], word)))
                break
    return replace(plan, resources=resources)


def unwritten_checks(check: Check, resource: Resource) -> list[Check]:
    """Where no filling fails every check, these keep a loose one from passing on poison."""
    if resource.content or (check.relation == "==" and not check.has_margin):
        return []
    unwritten = _filler_at(check, POISON)
    lucky = check.passes(unwritten) & (check.expected != unwritten)
    return not_poison(resource, check.positions[lucky], check.where)


def not_poison(resource: Resource, positions: Array, where: Location) -> list[Check]:
    """A check that the words at these byte positions were written, if they began as poison."""
    words = np.unique(positions // 4) * 4
    words = words[words + 4 <= resource.size]
    if resource.content or not len(words):
        return []
    return [Check(where, resource.name, SCALARS["u32"], words, np.full(len(words), POISON, np.uint32), "!=")]


def _filler_at(check: Check, word: int) -> Array:
    """What the check would read from a buffer that is filled with this word."""
    pattern = word.to_bytes(4, "little") * 4
    by_shift: Array = np.concatenate([np.frombuffer(pattern, check.dtype, 1, shift) for shift in range(4)])
    return np.asarray(by_shift[check.positions % 4])


def _collapsed(amounts: float | Array) -> float | Array:
    """One number, if they are all the same."""
    return float(np.min(amounts)) if np.min(amounts) == np.max(amounts) else amounts
