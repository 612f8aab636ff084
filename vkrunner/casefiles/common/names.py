"""Names for what a writer declares."""

import re


class Names:
    """Distinct identifiers, as close as can be to the case's own names."""

    def __init__(self, reserved: str) -> None:
        """`reserved` is a pattern for the words that mean something else in the format."""
        self._reserved = re.compile(reserved)
        self._given: dict[object, str] = {}
        self._taken: set[str] = set()

    def of(self, owner: object, wanted: str | None = None) -> str:
        """The same owner always gets the same name. By default it wants to be called what it prints as."""
        if owner not in self._given:
            self._given[owner] = self._unused(wanted or str(owner))
        return self._given[owner]

    def give(self, owner: object, name: str) -> None:
        """A name that is settled already, whatever it looks like."""
        self._given[owner] = name
        self._taken.add(name)

    def is_free(self, name: str) -> bool:
        return name not in self._taken

    def __contains__(self, owner: object) -> bool:
        return owner in self._given

    def _unused(self, wanted: str) -> str:
        stem = re.sub(r"\W+", "_", wanted, flags=re.ASCII)
        if stem != wanted:
            stem = stem.strip("_")
        if not stem.isidentifier() or self._reserved.fullmatch(stem):
            stem = f"the_{stem}"
        name, number = stem, len(self._taken)
        while name in self._taken:
            name, number = f"{stem}_{number}", number + 1
        self._taken.add(name)
        return name
