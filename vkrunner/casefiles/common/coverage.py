"""Keeps a writer from silently dropping a part of a case that it does not know.

Each writer has a table from the classes of `vkrunner.model` to the fields that it writes, or that make no
difference in its format. Any other field must have its default.
"""

import dataclasses
from collections.abc import Mapping
from typing import Any

from vkrunner.errors import Location, NotSupported
from vkrunner.model.case import Case

Coverage = Mapping[type, str]  # a class → the names of its fields, with spaces between them


def check_coverage(case: Case, coverage: Coverage, format_name: str) -> None:
    """Raises NotSupported for the first class or field that the table lacks."""
    pending: list[tuple[Any, Location]] = [(case, case.where)]
    seen: set[int] = set()
    while pending:
        value, where = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if type(value).__module__.startswith("vkrunner.model."):
            where = getattr(value, "where", where)
            _check_fields(value, coverage, format_name, where)
            inner = [getattr(value, name) for name in coverage[type(value)].split()]
        elif isinstance(value, Mapping):
            inner = list(value.values())
        else:
            inner = list(value) if type(value) in (tuple, list) else []
        pending += ((each, where) for each in reversed(inner))


def _check_fields(value: Any, coverage: Coverage, format_name: str, where: Location) -> None:
    kind = type(value).__name__
    if type(value) not in coverage:
        raise NotSupported(f"a {kind} cannot be written as {format_name}", where)
    known = coverage[type(value)].split()
    for name, default in _defaults(type(value)).items():
        if name not in known and getattr(value, name) != default:
            raise NotSupported(f"the '{name}' of a {kind} cannot be written as {format_name}", where)


def _defaults(kind: Any) -> dict[str, object]:
    """Of a dataclass or a named tuple. A field without a default has one that nothing equals."""
    if not dataclasses.is_dataclass(kind):
        return {name: kind._field_defaults.get(name, dataclasses.MISSING) for name in kind._fields}
    return {
        field.name: field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
        for field in dataclasses.fields(kind)
    }
