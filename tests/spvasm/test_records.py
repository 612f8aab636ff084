"""A record behaves as the same dataclass does."""

from dataclasses import FrozenInstanceError, dataclass, field, replace

import pytest

from spvasm.records import record


def declare(decorator):
    @decorator
    class Base:
        name: str
        size: int = 4

    @decorator
    class Derived(Base):
        parts: tuple = field(default_factory=tuple)

    return Base, Derived


def behaviour(decorator):
    base, derived = declare(decorator)
    one = derived("a", parts=(1,))
    attempts = [
        lambda: (one, base("a"), derived(name="b"), replace(one, size=8), derived.__match_args__),
        lambda: (one == derived("a", 4, (1,)), one == derived("a"), base("a") == derived("a"), one == "a"),
        lambda: len({one, derived("a", 4, (1,)), derived("b")}),
        lambda: derived(),
        lambda: derived("a", name="b"),
        lambda: derived("a", sise=1),
        lambda: setattr(one, "size", 5),
    ]
    for attempt in attempts:
        try:
            yield repr(attempt())
        except (TypeError, FrozenInstanceError) as error:
            yield type(error)


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("eq", [False, True])
def test_it_behaves_as_a_dataclass(frozen, eq):
    assert list(behaviour(record(frozen=frozen, eq=eq))) == list(behaviour(dataclass(frozen=frozen, eq=eq)))
