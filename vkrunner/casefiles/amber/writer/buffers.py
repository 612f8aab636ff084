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

    @property
    def is_multisampled(self) -> bool:
        return self.shape is not None and self.shape.samples > 1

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
    is_subnormal = (values != 0) & (np.abs(values) < np.finfo(np.float16).tiny)
    return np.asarray(~np.isfinite(values) | is_subnormal)


def is_writable(data: Bytes, dtype: DType) -> bool:
    return literals.is_writable(data.view(dtype)) and not _misread_halves(data.view(dtype)).any()


def _carrying(data: Bytes, form: Form) -> Form:
    """The form itself, or else one like it in which a script can state these bytes."""
    if not is_writable(data, form.dtype):
        return form.retyped(unsigned(form.dtype))
    # Amber's FILL gives zeros for a format of floats other than plain red, though not for a vector of them.
    fills_zeros = form.dtype.kind == "f" and form.format is not None and form.format.channels != "r"
    if fills_zeros and data.any() and literals.is_constant(data.view(form.dtype)):
        return form.retyped(form.dtype)
    return form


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

    def zeros(self, count: int) -> str:
        """The name of a buffer of so many words."""
        is_new = ("zeros", count) not in self._names
        name = self._names.of(("zeros", count), "unused")
        if is_new:
            self.declarations.append(f"BUFFER {name} DATA_TYPE uint32 SIZE {count} FILL 0")
        return name

    def fill(self, resource: str, data: Bytes, where: Location) -> str:
        """A command that gives the resource these bytes."""
        form = _carrying(data, self.forms[resource])
        if form.is_multisampled:
            raise NotSupported(f"AmberScript cannot give the multisampled {resource} these values", where)
        carrier = self.declare(self._names.of(object(), f"{resource}_data"), form, data, where)
        return f"COPY {carrier} TO {self._names.of(resource)}"

    def declare_resource(self, resource: Resource) -> Iterator[str]:
        """Yields a command if the contents cannot stand in the declaration."""
        data, form = literals.starting_bytes(resource), self.forms[resource.name]
        if len(data) % form.stride or (form.shape and form.shape.size != len(data)):
            raise NotSupported(f"{resource.name} is not a whole number of {form.spelled()}", resource.where)
        is_direct = form.is_multisampled or _carrying(data, form) == form  # Samples have no first values.
        self.declare(self._names.of(resource.name), form, data if is_direct else None, resource.where)
        if not is_direct:
            yield self.fill(resource.name, data, resource.where)

    def forget_copies(self) -> None:
        self._fresh.clear()

    def _as(self, resource: str, dtype: DType, where: Location, commands: list[str]) -> tuple[str, Form]:
        """A buffer of this type with the resource's bytes. If that takes a COPY, it joins `commands`."""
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
            if len(each.expected):
                self._add_expects(each, commands)
        return commands

    def _add_expects(self, check: Check, commands: list[str]) -> None:
        name, form = self._as(check.resource, check.dtype, check.where, commands)
        values, runs = check.expected, check.runs()
        offsets = check.positions[[run.start for run in runs]]
        _check_offsets(offsets, form, check)
        has_own_stride = form.stride == self.forms[check.resource].stride
        is_whole = has_own_stride and values.nbytes == self._resources[check.resource].size
        is_exact = check.relation == "==" and not check.has_margin and check.dtype.kind != "f"
        if is_whole and is_exact and len(runs) == 1 and len(values) > _LONG:
            wanted = self._names.of(object(), f"{name}_expected")
            self.declare(wanted, form, values.view(np.uint8), check.where)
            commands.append(f"EXPECT {name} EQ_BUFFER {wanted}")
            return
        words = _literals(values, check.where)
        comparison = _tolerance(check) + _RELATION_NAMES[check.relation]
        for offset, run in zip(offsets.tolist(), runs, strict=True):
            commands.append(literals.continued(f"EXPECT {name} IDX {offset} {comparison}", words[run]))

    def expect_similar(self, step: ExpectSimilar) -> list[str]:
        commands: list[str] = []
        view, pair = step.view, (step.resource, step.other)
        first, form = self._as(step.resource, view.dtype, step.where, commands)
        second, other_form = self._as(step.other, view.dtype, step.where, commands)
        is_dense = step.count * view.dtype.itemsize == self._resources[step.resource].size
        is_alike = form == other_form and all(self.forms[name].stride == form.stride for name in pair)
        if not (is_dense and is_alike) or (step.metric == "histogram_emd" and form.width != 4):
            raise NotSupported("AmberScript compares only whole buffers of one type", step.where)
        if step.metric == "equal":
            commands.append(f"EXPECT {first} EQ_BUFFER {second}")
        else:
            metric = "EQ_HISTOGRAM_EMD_BUFFER" if step.metric == "histogram_emd" else "RMSE_BUFFER"
            commands.append(f"EXPECT {first} {metric} {second} TOLERANCE {literals.real(step.limit)}")
        positions = byte_positions(view, np.arange(step.count))
        for name in pair:
            for check in not_poison(self._resources[name], positions, step.where):
                self._add_expects(check, commands)
        return commands


def _check_offsets(offsets: Array, form: Form, check: Check) -> None:
    """An EXPECT starts at an element whose components have one type. Amber keeps its offset in a float."""
    is_mixed = form.format is not None and len({field.storage for field in form.format.fields}) > 1
    is_bad = (offsets % form.stride != 0) | (offsets.astype(np.float32) != offsets)
    is_bad |= is_mixed and form.width > 1
    if is_bad.any():
        message = f"an EXPECT cannot start at byte {offsets[is_bad][0]} of {check.resource}"
        raise NotSupported(message, check.where)


def _in_ambers_terms(check: Check) -> list[Check]:
    """Checks that Amber carries out as we would this one."""
    needs_bounds = check.has_margin and not _amber_has_tolerance_of(check)
    checks = check.as_bounds() if needs_bounds else [check]
    if check.dtype.kind == "f" and any(each.relation not in ("==", "!=") for each in checks):
        checks.append(_not_nan(check))
    return [part for each in checks for part in _with_misread_halves_as_bits(each)]


def _with_misread_halves_as_bits(check: Check) -> list[Check]:
    if check.dtype != np.float16 or check.relation != "==" or check.has_margin:
        return [check]
    by_bits = _misread_halves(check.expected) & ~np.isnan(check.expected)
    misread, bits = check.select(by_bits), unsigned(check.dtype)
    return [check.select(~by_bits), replace(misread, dtype=bits, expected=misread.expected.view(bits))]


def _amber_has_tolerance_of(check: Check) -> bool:
    """Amber takes one tolerance for all the values, and applies it in double precision."""
    absolute, relative, ulp = check.margins
    is_single = not any(map(np.ndim, check.margins)) and not ulp and not (absolute and relative)
    suits_doubles = np.isfinite(check.expected).all() and type_name(check.dtype) not in ("i64", "u64")
    return bool(check.relation == "==" and is_single and suits_doubles)


def _not_nan(check: Check) -> Check:
    """In Amber a NaN passes LT, LE, GT and GE, so bounds alone would let a driver's NaN through."""
    is_nan = np.isnan(check.expected)
    if check.relation != "==" and is_nan.any():
        raise NotSupported("in Amber every value passes a bound that is NaN", check.where)
    numbers = check.select(~is_nan)
    return replace(numbers, expected=np.full_like(numbers.expected, np.nan), relation="!=", margins=EXACT)


def _tolerance(check: Check) -> str:
    absolute, relative, _ = check.margins
    if check.has_margin:
        amount = literals.real(float(absolute)) if absolute else f"{literals.real(float(relative * 100))}%"
        return f"TOLERANCE {amount} "
    # A plain EQ allows a relative error, which shows in doubles and lets anything pass for infinity.
    is_loose = check.dtype == np.float64 or np.isinf(check.expected).any()
    return "TOLERANCE 0 " if is_loose and check.relation == "==" else ""
