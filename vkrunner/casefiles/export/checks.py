"""An expectation as flat arrays, and its tolerances as the bounds of what passes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from vkrunner.casefiles.common.data import AMBER_EPSILON
from vkrunner.casefiles.common.literals import check_size
from vkrunner.data.compare import Margins, float_ordinal, holds
from vkrunner.data.layout import byte_positions
from vkrunner.data.scalars import SCALARS, DType, unsigned
from vkrunner.data.values import POISON, Array, Raw, Values
from vkrunner.errors import Location, NotSupported
from vkrunner.model.memory import OTHER_POISON, initial_bytes
from vkrunner.model.plan import Plan
from vkrunner.model.resources import Resource
from vkrunner.model.steps import ExpectValues, Relation
from vkrunner.verify.judge import margins_of

EXACT = Margins()
_INCLUSIVE: dict[Relation, Relation] = {"<": "<=", ">": ">="}


def whole(values: Values, count: int) -> Array:
    return np.ascontiguousarray(np.broadcast_to(values(0, count), count))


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
            whole(step.values, step.count),
            step.relation,
        )
        if step.tolerances:
            given = margins_of(step.tolerances, 0, step.count)
            check = replace(check, margins=Margins(*map(_collapsed, given)))
        return check.masked(step.mask)

    def masked(self, mask: Values | None) -> "Check":
        return self.select(whole(mask, len(self.expected)) != 0) if mask else self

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

    def runs(self) -> Iterator["Check"]:
        """Its parts that lie back to back in memory."""
        breaks = (np.flatnonzero(np.diff(self.positions) != self.dtype.itemsize) + 1).tolist()
        spans = zip([0, *breaks], [*breaks, len(self.positions)], strict=True)
        return (self.select(slice(start, stop)) for start, stop in spans if start < stop)

    def as_bounds(self) -> list["Check"]:
        """Checks with no tolerance that pass the same values."""
        if self.relation == "!=":
            raise NotSupported("scripts have no tolerance for values that must differ", self.where)
        special = ~np.isfinite(self.expected)
        near = replace(self.select(~special), relation="==")
        bounds = [replace(self.select(special), margins=EXACT)]
        edges: tuple[tuple[Relation, bool], ...] = ((">=", False), ("<=", True))
        for relation, upwards in edges:
            if self.relation in ("==", relation):
                bounds.append(replace(near, expected=near._edge(upwards), relation=relation, margins=EXACT))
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

    def _edge(self, upwards: bool) -> Array:
        """The furthest values that still pass. The verifier's own comparison is bisected, so they agree."""
        dtype = self.dtype
        limits = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
        with np.errstate(over="ignore"):
            good = _ranks(self.expected.astype(dtype))
        far = np.broadcast_to(_ranks(np.array([limits.max if upwards else limits.min], dtype)), good.shape)
        # Where the tolerance is finer than the type, the two edges cross and nothing passes.
        inwards = np.subtract if upwards else np.add
        nearest = _values(good, dtype)
        empty = ~self.passes(nearest)
        start = np.where((nearest > self.expected) == upwards, inwards(good, 1), good)
        far = np.where(empty, good, far)
        while (open_ := good != far).any():
            gap = far - good if upwards else good - far
            middle = inwards(far, gap // 2)
            passed = self.passes(_values(middle, dtype))
            good, far = np.where(passed, middle, good), np.where(open_ & ~passed, inwards(middle, 1), far)
        return _values(np.where(empty, start, good), dtype)


def checks_of(step: ExpectValues) -> list[Check]:
    """With expected values of the resource's own type."""
    check = Check.of(step)
    if check.dtype.itemsize < 8 and step.tolerances == (AMBER_EPSILON,):
        check = replace(check, margins=EXACT)  # finer than the type
    return [check] if check.expected.dtype == check.dtype else check.in_own_type()


def alarm_checks(plan: Plan) -> Iterator[tuple[str, Check]]:
    """That no module of ours has set its alarm, each with a comment; see `CompiledStage.alarms`."""
    for program in plan.programs.values():
        for name, meanings in program.alarms.items():
            unset = Check(
                program.pipeline.where, name, SCALARS["u32"], np.zeros(1, int), np.zeros(1, np.uint32)
            )
            yield f"# Otherwise {', or '.join(meanings.splitlines())}.", unset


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
            passing = (each.passes(_filler_at(each.positions, each.dtype, word)) for each in of_resource)
            if not any(values.any() for values in passing):
                resources[name] = replace(resources[name], content=Raw(initial_bytes(resources[name], word)))
                break
    return replace(plan, resources=resources)


def unwritten_checks(check: Check, resource: Resource) -> list[Check]:
    """Where no filling fails every check, these keep a loose one from passing on poison."""
    if check.relation == "==" and not check.has_margin:
        return []
    unwritten = _filler_at(check.positions, check.dtype, POISON)
    lucky = check.passes(unwritten) & (check.expected != unwritten)
    return not_poison(resource, check.positions[lucky], check.where)


def not_poison(resource: Resource, positions: Array, where: Location) -> list[Check]:
    words = np.unique(positions // 4) * 4
    words = words[words + 4 <= resource.size]
    if resource.content or not len(words):
        return []
    return [Check(where, resource.name, SCALARS["u32"], words, np.full(len(words), POISON, np.uint32), "!=")]


def _filler_at(positions: Array, dtype: DType, word: int) -> Array:
    pattern = word.to_bytes(4, "little") * 4
    by_shift: Array = np.concatenate([np.frombuffer(pattern, dtype, 1, shift) for shift in range(4)])
    return np.asarray(by_shift[positions % 4])


def _collapsed(amounts: float | Array) -> float | Array:
    return float(np.min(amounts)) if np.min(amounts) == np.max(amounts) else amounts


def _sign_bit(dtype: DType) -> Array:
    return np.array([1 << (8 * dtype.itemsize - 1)], unsigned(dtype))


def _ranks(values: Array) -> Array:
    """Unsigned integers in the order of the values, neighbours 1 apart."""
    if values.dtype.kind == "f":
        return float_ordinal(values)
    if values.dtype.kind == "i":
        return values.view(unsigned(values.dtype)) ^ _sign_bit(values.dtype)
    return values


def _values(ranks: Array, dtype: DType) -> Array:
    sign = _sign_bit(dtype)
    if dtype.kind == "f":
        ranks = np.where(ranks >= sign, ranks ^ sign, ~ranks + 1)
    return (ranks ^ sign if dtype.kind == "i" else ranks).view(dtype)
