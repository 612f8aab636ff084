"""The one loop that tries the passes' chances: all at once, then in halves, and at last one by one."""

import hashlib
import pickle
from collections.abc import Callable

from vkrunner.model.case import Case
from vkrunner.triage.reduce.case.inputs import to_front
from vkrunner.triage.reduce.oracle import Failing, Oracle, warm_up
from vkrunner.triage.reduce.passes import Pass, passes
from vkrunner.triage.reduce.trials import Trial, Trials


class Search:
    def __init__(self, trials: Trials, oracle: Oracle, start: Failing) -> None:
        self._trials, self._oracle = trials, oracle
        self._known = {_digest(start.candidate)}  # the candidates that have been judged
        self.history = [start]  # each candidate that was kept
        self.doing = ""  # the name of the pass
        self.tried = 0

    @property
    def best(self) -> Failing:
        return self.history[-1]

    def run(self, is_enough: Callable[[Failing], bool] = lambda best: False) -> None:
        """Go through the passes until none of them gains anything, or a round's result `is_enough`."""
        warm_up(self.best.candidate, self._trials.pool.settings)
        self._try(Pass("inputs", lambda case: to_front(case, self.best.failure.share)))
        before = None
        while self.best is not before and not (before and is_enough(self.best)):
            before = self.best
            for each in passes(self.best.candidate):
                self._try(each)

    def keep(self, failing: Failing) -> None:
        self._known.add(_digest(failing.candidate))
        self.history.append(failing)

    def _try(self, each: Pass) -> None:
        self.doing = each.name.replace("_", " ")
        chances = each.find(self.best.candidate)
        size = chances.count if each.in_halves else 1
        while size:
            starts = range(0, chances.count, size)
            while found := self._trials.first(
                self._trial(chances.take(slice(at, at + size))) for at in starts
            ):
                number, failing = found
                self.keep(failing)
                chances = each.find(failing.candidate)
                starts = range(starts[number], chances.count, size)
            size = min(size, chances.count + 1) // 2

    def _trial(self, candidate: Case) -> Trial[Failing | None]:
        digest = _digest(candidate)
        if digest in self._known:
            return None
        failing = yield from self._oracle.fails_like(candidate, self.best)
        self.tried += 1
        if failing is None or _digest(failing.candidate) in self._known:
            self._known.add(digest)
            return None
        return failing


def _digest(case: Case) -> bytes:
    """Equal cases give the same, whichever of their parts are one object."""
    pickler = pickle.Pickler(sink := _Sink())
    pickler.fast = True
    pickler.dump(case)
    return sink.hash.digest()


class _Sink:
    def __init__(self) -> None:
        self.hash = hashlib.blake2b(digest_size=16)
        self.write = self.hash.update
