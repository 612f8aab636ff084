"""What a pass offers the search: a numbered list of changes, of which any stretch can be made at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

Subject = TypeVar("Subject", covariant=True)
Other = TypeVar("Other")
Change = TypeVar("Change")


@dataclass(frozen=True)
class Chances(Generic[Subject]):
    count: int
    take: Callable[[slice], Subject]  # a copy of the subject, with those changes

    def then(self, convert: Callable[[Subject], Other]) -> "Chances[Other]":
        return Chances(self.count, lambda taken: convert(self.take(taken)))


def chances(changes: Sequence[Change], apply: Callable[[Sequence[Change]], Other]) -> Chances[Other]:
    return Chances(len(changes), lambda taken: apply(changes[taken]))


def alternatives(results: Sequence[Other]) -> Chances[Other]:
    """Chances that exclude one another. Of a stretch, the first counts."""
    return chances(results, lambda taken: taken[0])


def smaller_numbers(number: int, least: int = 0) -> list[int]:
    """What to try in place of a number, the boldest first."""
    with_half_the_bits = number >> (number.bit_length() // 2)
    wanted = [least, 1, 2, with_half_the_bits, number // 2]
    if number <= 8:
        wanted.append(number - 1)
    return [each for each in dict.fromkeys(wanted) if least <= each < number]
