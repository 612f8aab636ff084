"""One command of a script, read a word at a time."""

from collections.abc import Collection, Iterator
from typing import NoReturn, TypeVar

from spvasm.errors import quoted, suggestion
from vkrunner.casefiles.common.numbers import Notation, parse_array, parse_number
from vkrunner.data.scalars import MAX_REAL, MAX_UINT32, DType
from vkrunner.data.values import Array
from vkrunner.errors import CaseError, Location
from vkrunner.model.steps import Tolerance

T = TypeVar("T")


class Line:
    """A cursor over words. A method's `what` names the expected word in its error."""

    __slots__ = ("index", "notation", "where", "words")

    def __init__(self, words: list[str], where: Location, notation: Notation = Notation.AMBER) -> None:
        self.words = words
        self.where = where
        self.notation = notation
        self.index = 0

    def fail(self, message: str) -> NoReturn:
        raise CaseError(message, self.where)

    def peek(self) -> str:
        """The next word, or nothing at the end."""
        return self.words[self.index] if self.index < len(self.words) else ""

    def word(self, what: str) -> str:
        if self.index >= len(self.words):
            self.fail(f"expected {what} after {quoted(self.words[-1])}")
        self.index += 1
        return self.words[self.index - 1]

    def accept(self, keyword: str) -> bool:
        found = self.peek() == keyword
        self.index += found
        return found

    def expect(self, *keywords: str) -> None:
        for keyword in keywords:
            if (word := self.word(keyword)) != keyword:
                self.fail(f"expected {keyword}, not {quoted(word)}")

    def choice(self, what: str, known: Collection[str]) -> str:
        word = self.word(f"the {what}")
        if word not in known:
            hint = suggestion(word, known) or (f"; expected {', '.join(known)}" if 0 < len(known) < 9 else "")
            self.fail(f"unknown {what} {quoted(word)}{hint}")
        return word

    def lookup(self, what: str, table: dict[str, T]) -> T:
        return table[self.choice(what, table)]

    def options(self, known: Collection[str]) -> Iterator[str]:
        """The keywords that come next, in any order. The caller reads the values of each."""
        while self.peek() in known:
            yield self.word("an option")

    def until(self, *stops: str) -> Iterator[None]:
        """Yields at least once, and goes on until the line ends or one of `stops` is the next word."""
        yield
        while self.peek() and self.peek() not in stops:
            yield

    def rest(self) -> list[str]:
        words, self.index = self.words[self.index :], len(self.words)
        return words

    def finish(self) -> None:
        if self.index < len(self.words):
            self.fail(f"unexpected {quoted(self.peek())} in {self.words[0]}")

    def integer(self, what: str, low: int = 0, high: int = MAX_UINT32) -> int:
        word = self.word(what)
        number = parse_number(word, self.notation)
        if not isinstance(number, int) or not low <= number <= high:
            self.fail(f"expected {what}, an integer from {low} to {high}, not {quoted(word)}")
        return number

    def real(self, what: str) -> float:
        """A finite number that fits a 32-bit float, as Vulkan's own parameters are."""
        word = self.word(what)
        number = parse_number(word, self.notation, real=True)
        if number is None or not abs(number) < MAX_REAL:
            self.fail(f"expected {what}, a finite number, not {quoted(word)}")
        return float(number)

    def power_of_two(self, what: str, high: int) -> int:
        return int(self.choice(what, [str(1 << power) for power in range(high.bit_length())]))

    def scalar(self, dtype: DType) -> Array:
        return parse_array([self.word("a value")], dtype, self.where, self.notation)

    def tolerances(self, *stops: str) -> list[Tolerance]:
        """One to four, each a number or a percentage."""
        found = []
        for _ in self.until(*stops):
            word = self.word("a tolerance")
            amount = parse_number(word.removesuffix("%"), self.notation)
            if amount is None or not 0 <= amount < 1e300:
                self.fail(f"expected a tolerance, not {quoted(word)}")
            is_percentage = word.endswith("%") or self.accept("%")
            found.append(Tolerance(relative=amount / 100) if is_percentage else Tolerance(amount))
        if len(found) > 4:
            self.fail(f"there are {len(found)} tolerances; the most is one for each of four components")
        return found
