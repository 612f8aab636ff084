"""What both writers need to know of a case as a whole."""

import re

from vkrunner.errors import NotSupported
from vkrunner.model.case import Case
from vkrunner.model.steps import Clear, Draw, each_step
from vkrunner.registry.lookup import enumerants

# Words that mean something else to one reader or the other. AmberScript's keywords are all capitals.
_RESERVED = re.compile(r"[A-Z0-9_]{2,}|(?i:nan)|i|framebuffer")


def refuse_graphics(case: Case) -> None:
    for step in each_step(case.steps):
        if isinstance(step, Draw | Clear):
            raise NotSupported("convert takes compute cases only, and this one draws or clears", step.where)


def enumerant_name(kind: str, value: int | None) -> str | None:
    return next((name for name, known in enumerants(kind).items() if known == value), None)


class Names:
    """Distinct identifiers, as close as can be to the case's own names."""

    def __init__(self) -> None:
        self._given: dict[object, str] = {}
        self._taken: set[str] = set()

    def of(self, owner: object, wanted: str | None = None) -> str:
        if owner not in self._given:
            stem = re.sub(r"\W+", "_", wanted or str(owner), flags=re.ASCII).strip("_")
            if not stem[:1].isalpha() or _RESERVED.fullmatch(stem):
                stem = f"the_{stem}"
            name = stem
            while name in self._taken:
                name = f"{stem if name == stem else name}_{len(self._taken)}"
            self._given[owner] = name
            self._taken.add(name)
        return self._given[owner]
