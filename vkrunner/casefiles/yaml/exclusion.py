"""Which combinations of `params` the rules of `exclude` leave.

A set of combinations is an integer with one bit for each, in the order of `itertools.product`. A rule
then costs a few operations on integers, however many combinations there are.
"""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence

from vkrunner.casefiles.yaml.nodes import Node
from vkrunner.casefiles.yaml.templates import Choice

Params = Mapping[str, Sequence[Choice]]


class _Column:
    """What a rule's key names: a parameter, or with `name.key` one entry of its values."""

    def __init__(self, params: Params, path: str, where: Node) -> None:
        name, _, key = path.partition(".")
        if name not in params:
            raise where.unknown("parameter", params, name)
        self._path = path
        self._numbers: dict[str, list[int]] = {}  # a text → the parameter's values that have it
        for number, choice in enumerate(params[name]):
            node = choice.value.table().get(key) if key else choice.label
            if node is not None:
                self._numbers.setdefault(node.text(), []).append(number)
        # Each value lasts for a run of combinations, and then the next value's run begins.
        counts, position = [len(choices) for choices in params.values()], list(params).index(name)
        self._run = math.prod(counts[position + 1 :])
        cycle = "1" * self._run
        self._first_value = int(cycle.zfill(self._run * counts[position]) * math.prod(counts[:position]), 2)

    def matching(self, wanted: Node, may_be_absent: bool) -> int:
        combinations = 0
        for item in wanted.items():
            if item.text() not in self._numbers and not (may_be_absent and self._numbers):
                raise item.unknown(f"value of {self._path}", self._numbers)
            for number in self._numbers.get(item.text(), ()):
                combinations |= self._first_value << (number * self._run)
        return combinations


def kept_combinations(params: Params, rules: Iterable[Node], from_device: Collection[str]) -> list[bool]:
    """For each combination, whether no rule matches it.

    The parameters in `from_device` get their values from a device, so a rule may name one that they lack.
    """
    total = math.prod(map(len, params.values()))
    columns: dict[str, _Column] = {}
    excluded = 0
    for rule in rules:
        matched = (1 << total) - 1
        for path, wanted in rule.table().items():
            if path not in columns:
                columns[path] = _Column(params, path, wanted)
            matched &= columns[path].matching(wanted, path.partition(".")[0] in from_device)
        excluded |= matched
    return [bit == "0" for bit in reversed(f"{excluded:0{total}b}")]
