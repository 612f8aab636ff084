"""A case's resources and checks in AmberScript, where a buffer has one type and nothing is poison."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vkrunner.casefiles.amber.spelling import AMBER_RELATIONS, AMBER_SCALARS
from vkrunner.casefiles.common import literals
from vkrunner.casefiles.common.data import format_type
from vkrunner.casefiles.common.names import Names
from vkrunner.casefiles.export.checks import EXACT, Check, not_poison, unwritten_checks
from vkrunner.data.formats import Format
from vkrunner.data.layout import byte_positions
from vkrunner.data.scalars import DType, type_name, unsigned
from vkrunner.data.values import Array, Bytes
from vkrunner.errors import Location, NotSupported
from vkrunner.model.memory import initial_bytes
from vkrunner.model.resources import Resource, Shape
from vkrunner.model.steps import ExpectSimilar

_SCALAR_NAMES = {ours: theirs for theirs, ours in AMBER_SCALARS.items()}
_RELATION_NAMES = {ours: theirs for theirs, ours in AMBER_RELATIONS.items()}
_LONG = 64  # values, beyond which a FILL or a series reads better than a list


class Form(NamedTuple):
    """How a buffer is declared."""

    dtype: DType
    width: int = 1
    format: Format | None = None
    shape: Shape | None = None

    @classmethod
    def of_texels(cls, format: Format, shape: Shape | None, where: Location) -> "Form":
        kind = format_type(format)
        if format.value is None or kind.stride != format.size:
            raise NotSupported(f"AmberScript cannot hold texels of {format.name}", where)
        return cls(kind.element.parts[0].view.dtype, kind.width, format, shape)

    @property
    def stride(self) -> int:
        return self.dtype.itemsize * self.width

    def retyped(self, dtype: DType) -> "Form":
        """With elements no smaller, since a COPY keeps their number."""
        return Form(dtype, max(self.stride // dtype.itemsize, 1), None, self.shape)

    def spelled(self) -> str:
        if self.format:
            return self.format.name
        scalar = _SCALAR_NAMES[type_name(self.dtype)]
        return f"vec{self.width}<{scalar}>" if self.width > 1 else scalar


def _literals(values: Array, where: Location) -> list[str]:
    """Amber has no word for infinity, but lets a number overflow to it."""
    words = literals.literals(values, where)
    return [word.replace("inf", "1.0e999") for word in words] if np.isinf(values).any() else words


def _misread_halves(values: Array) -> Array:
    """Amber handles only zero and the normal numbers among half floats."""
    if values.dtype != np.float16:
        return np.zeros(len(values), bool)
    return np.asarray(~np.isfinite(values) | (values != 0) & (np.abs(values) < np.finfo(np.float16).tiny))


def starting_bytes(resource: Resource) -> Bytes:
    literals.check_size(resource.size, resource.where)
    return initial_bytes(resource)


def is_writable(data: Bytes, dtype: DType) -> bool:
    return literals.is_writable(data.view(dtype)) and not _misread_halves(data.view(dtype)).any()


class Buffers:
    def __init__(self, names: Names, resources: dict[str, Resource], forms: dict[str, Form]) -> None:
        self._names, self._resources, self.forms = names, resources, forms
        self.declarations: list[str] = []
        self._aliases: dict[tuple[str, DType], str] = {}
        self._fresh: set[str] = set()  # the aliases that hold their resource's current bytes

    def declare(self, name: str, form: Form, data: Bytes | None, where: Location) -> str:
        """Without data, the buffer is the target of a COPY."""
        if form.width > 4:
            raise NotSupported(f"AmberScript has no vector of {form.width} {type_name(form.dtype)}", where)
        if form.format and form.format.has_stencil:
            raise NotSupported("AmberScript cannot give the values of a stencil image", where)
        values = np.zeros(1, form.dtype) if data is None else data.view(form.dtype)
        head, size = f"BUFFER {name} DATA_TYPE {form.spelled()}", f" SIZE {max(len(values) // form.width, 1)}"
        if form.shape:
            axes = zip(("WIDTH", "HEIGHT", "DEPTH")[: form.shape.dimensions], form.shape.extent, strict=False)
            extent = "".join(f" {axis} {length}" for axis, length in axes)
            head, size = f"IMAGE {name} DATA_TYPE {form.spelled()} DIM_{form.shape.dimensions}D{extent}", ""
        if form.shape and form.shape.samples > 1:
            self.declarations.append(f"{head} SAMPLES {form.shape.samples}")
            return name
        first = values[:1].tolist()[0] if form.dtype.kind != "f" else _literals(values[:1], where)[0]
        step = literals.series_step(values) if form.width == 1 and not form.format else None
        if literals.is_constant(values):
            self.declarations.append(f"{head}{size} FILL {first}")
        elif step is not None:
            self.declarations.append(f"{head}{size} SERIES_FROM {first} INC_BY {step}")
        else:
            self.declarations += [f"{head} DATA", *literals.rows(_literals(values, where), " "), "END"]
        return name

    def fill(self, resource: str, data: Bytes, where: Location) -> str:
        """A command that gives the resource these bytes."""
        form = self.forms[resource]
        form = form if is_writable(data, form.dtype) else form.retyped(unsigned(form.dtype))
        carrier = self.declare(self._names.of(object(), f"{resource}_data"), form, data, where)
        return f"COPY {carrier} TO {self._names.of(resource)}"

    def declare_resource(self, resource: Resource) -> Iterator[str]:
        """Yields a command if the contents cannot stand in the declaration."""
        data, form = starting_bytes(resource), self.forms[resource.name]
        if len(data) % form.stride or (form.shape and form.shape.size != len(data)):
            raise NotSupported(f"{resource.name} is not a whole number of {form.spelled()}", resource.where)
        direct = is_writable(data, form.dtype)
        self.declare(self._names.of(resource.name), form, data if direct else None, resource.where)
        if not direct:
            yield self.fill(resource.name, data, resource.where)

    def forget_copies(self) -> None:
        self._fresh.clear()

    def _as(self, resource: str, dtype: DType, where: Location, commands: list[str]) -> tuple[str, Form]:
        """The resource under another type is a copy of it."""
        name, form = self._names.of(resource), self.forms[resource]
        if form.dtype == dtype:
            return name, form
        if (resource, dtype) not in self._aliases:
            alias = self._names.of(object(), f"{name}_as_{type_name(dtype)}")
            self._aliases[resource, dtype] = self.declare(alias, form.retyped(dtype), None, where)
        alias = self._aliases[resource, dtype]
        if alias not in self._fresh:
            self._fresh.add(alias)
            commands.append(f"COPY {name} TO {alias}")
        return alias, form.retyped(dtype)

    def expect(self, check: Check) -> list[str]:
        commands: list[str] = []
        for each in (*_in_ambers_terms(check), *unwritten_checks(check, self._resources[check.resource])):
            for run in each.runs():
                self._expect_run(run, commands)
        return commands

    def _expect_run(self, run: Check, commands: list[str]) -> None:
        name, form = self._as(run.resource, run.dtype, run.where, commands)
        offset, values = int(run.positions[0]), run.expected
        is_mixed = form.format is not None and len({field.storage for field in form.format.fields}) > 1
        if offset % form.stride or offset != int(np.float32(offset)) or (is_mixed and form.width > 1):
            raise NotSupported(f"an EXPECT cannot start at byte {offset} of {run.resource}", run.where)
        is_whole = (
            values.nbytes == self._resources[run.resource].size
            and form.stride == self.forms[run.resource].stride
        )
        is_exact = run.relation == "==" and not run.has_margin and run.dtype.kind != "f"
        if is_whole and is_exact and len(values) > _LONG:
            wanted = self._names.of(object(), f"{name}_expected")
            commands.append(
                f"EXPECT {name} EQ_BUFFER {self.declare(wanted, form, values.view(np.uint8), run.where)}"
            )
            return
        head = f"EXPECT {name} IDX {offset} {_tolerance(run)}{_RELATION_NAMES[run.relation]}"
        rows = list(literals.rows(_literals(values, run.where), " "))
        commands.append(" \\\n  ".join([head, *rows]) if len(rows) > 1 else f"{head} {rows[0]}")

    def expect_similar(self, step: ExpectSimilar) -> list[str]:
        commands: list[str] = []
        view, pair = step.view, (step.resource, step.other)
        (first, form), (second, other_form) = (
            self._as(name, view.dtype, step.where, commands) for name in pair
        )
        is_dense = step.count * view.dtype.itemsize == self._resources[step.resource].size
        is_alike = form == other_form and all(self.forms[name].stride == form.stride for name in pair)
        if not (is_dense and is_alike) or (step.metric == "histogram_emd" and form.width != 4):
            raise NotSupported("AmberScript compares only whole buffers of one type", step.where)
        limit = _literals(np.array([step.limit], np.float64), step.where)[0]
        if step.metric == "equal" and view.dtype.kind != "f":
            commands.append(f"EXPECT {first} EQ_BUFFER {second}")
        else:  # EQ_BUFFER would tell 0 from -0
            metric = "EQ_HISTOGRAM_EMD_BUFFER" if step.metric == "histogram_emd" else "RMSE_BUFFER"
            commands.append(f"EXPECT {first} {metric} {second} TOLERANCE {limit}")
        positions = byte_positions(view, np.arange(step.count))
        for name in pair:
            for check in not_poison(self._resources[name], positions, step.where):
                self._expect_run(check, commands)
        return commands


def _in_ambers_terms(check: Check) -> list[Check]:
    """Amber takes one tolerance for all the values, and applies it in double precision."""
    absolute, relative, ulp = check.margins
    is_single = not any(np.ndim(each) for each in check.margins) and not ulp and not (absolute and relative)
    is_safe = np.isfinite(check.expected).all() and type_name(check.dtype) not in ("i64", "u64")
    if check.has_margin:
        return [check] if check.relation == "==" and is_single and is_safe else check.as_bounds()
    by_bits = _misread_halves(check.expected) & ~np.isnan(check.expected) & (check.relation == "==")
    odd = check.select(by_bits)
    bits = unsigned(check.dtype)
    return [
        check.select(~by_bits),
        replace(odd, dtype=bits, expected=odd.expected.view(bits), margins=EXACT),
    ]


def _tolerance(check: Check) -> str:
    absolute, relative, _ = check.margins
    if check.has_margin:
        amount = _literals(np.array([absolute or relative * 100], np.float64), check.where)[0]
        return f"TOLERANCE {amount}{'' if absolute else '%'} "
    # A plain EQ allows a relative error, which shows in doubles and lets anything pass for infinity.
    is_loose = check.dtype == np.float64 or np.isinf(check.expected).any()
    return "TOLERANCE 0 " if is_loose and check.relation == "==" else ""
