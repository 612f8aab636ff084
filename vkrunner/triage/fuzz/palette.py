"""What one program is made of: a random part of all that the device has.

Programs that each leave much out find more bugs than programs that use everything, and leaving out
what found a bug makes room for the next one.
"""

from collections import Counter
from collections.abc import Container
from random import Random

from vkrunner.triage.fuzz.forms import COMPARISONS, EXPRESSIONS, Form
from vkrunner.triage.fuzz.types import SCALARS, UINT, Value


class Palette:
    def __init__(self, random: Random, supported: Container[str], suspects: Counter[str]) -> None:
        """`suspects` counts, for each word, the findings so far whose reduced program has it."""
        self._random, self._supported, self._suspects = random, supported, suspects
        self._chosen: dict[str, bool] = {}
        self._forms: dict[tuple[Value, bool], list[Form]] = {}
        self.scalars = [UINT, *(each for each in SCALARS if self.has(each.name, each.feature, 0.35))]
        self.lengths = [1, 1, 2, 3, 4] if self.has("vectors") else [1]

    def supports(self, feature: str) -> bool:
        return not feature or feature in self._supported

    def has(self, word: str, feature: str = "", likelihood: float = 0.6) -> bool:
        """Whether this program may use what `word` stands for. The first answer holds."""
        if word not in self._chosen:
            self._chosen[word] = self._random.random() < likelihood / (1 + self._suspects[word])
        return self._chosen[word] and self.supports(feature)

    def forms(self, type_: Value, comparing: bool = False) -> list[Form]:
        if (type_, comparing) not in self._forms:
            fitting = [form for form in (COMPARISONS if comparing else EXPRESSIONS) if form.fits(type_)]
            self._forms[type_, comparing] = [form for form in fitting if self.has(form.word, form.feature)]
        return self._forms[type_, comparing]
