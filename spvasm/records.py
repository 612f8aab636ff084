"""`@record` is `@dataclass` for the classes that every run imports.

`@dataclass` compiles up to six methods for each class, which adds a third to the time of a small run. A
record compiles only `__init__`, and only when it is first called. It is a dataclass in all else: `field`,
`fields`, `replace` and `match` work. Of the options of `field`, it takes `default` and `default_factory`.
"""

from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform, overload

Class = TypeVar("Class", bound=type)


@overload
def record(cls: Class, /) -> Class: ...
@overload
def record(*, frozen: bool = False, eq: bool = True) -> Callable[[Class], Class]: ...
@dataclass_transform(field_specifiers=(field,))
def record(cls: Any = None, /, *, frozen: bool = False, eq: bool = True) -> Any:
    def decorate(cls: Any) -> Any:
        def first_init(self: object, /, *values: object, **keywords: object) -> None:
            cls.__init__ = _compile_init(cls, frozen)
            cls.__init__(self, *values, **keywords)

        cls.__doc__ = cls.__doc__ or cls.__name__  # Or `dataclass` would work out a signature for it.
        dataclass(init=False, repr=False, eq=False)(cls)
        methods: dict[str, object] = {"__init__": first_init, "__repr__": _repr}
        if eq:
            methods |= _comparisons(cls, frozen)
        if frozen:
            methods |= {"__setattr__": _refuse_change, "__delattr__": _refuse_change}
        for name, method in methods.items():
            if name not in vars(cls):
                setattr(cls, name, method)
        return cls

    return decorate(cls) if cls else decorate


def _compile_init(cls: type, frozen: bool) -> Any:
    parameters, body = ["self"], ["_attributes = self.__dict__" if frozen else "pass"]
    scope: dict[str, Any] = {"_MISSING": MISSING}
    for each in fields(cls):
        name = value = each.name
        if each.default_factory is not MISSING:
            scope[f"_make_{name}"] = each.default_factory
            parameters.append(f"{name}=_MISSING")
            value = f"_make_{name}() if {name} is _MISSING else {name}"
        elif each.default is not MISSING:
            scope[f"_default_{name}"] = each.default
            parameters.append(f"{name}=_default_{name}")
        else:
            parameters.append(name)
        body.append(f"_attributes['{name}'] = {value}" if frozen else f"self.{name} = {value}")
    if hasattr(cls, "__post_init__"):
        body.append("self.__post_init__()")
    exec(f"def {cls.__name__}({', '.join(parameters)}): {'; '.join(body)}", scope)
    return scope[cls.__name__]


def _comparisons(cls: type, frozen: bool) -> dict[str, object]:
    values = attrgetter("__class__", *(each.name for each in fields(cls)))

    def equals(self: object, other: object) -> object:
        return values(self) == values(other) if type(self) is type(other) else NotImplemented

    return {"__eq__": equals, "__hash__": (lambda self: hash(values(self))) if frozen else None}


def _repr(self: Any) -> str:
    shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self))
    return f"{type(self).__qualname__}({', '.join(shown)})"


def _refuse_change(self: object, name: str, *value: object) -> None:
    raise FrozenInstanceError(f"cannot change the field {name!r}")
