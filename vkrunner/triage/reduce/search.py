"""The one loop that tries the passes' chances: all at once, then in halves, and at last one by one."""

import hashlib
import io
import pickle

from vkrunner.model.case import Case
from vkrunner.model.outcome import Status
from vkrunner.triage.reduce.case.inputs import to_front
from vkrunner.triage.reduce.lowering import Lower
from vkrunner.triage.reduce.oracle import Failing, Oracle
from vkrunner.triage.reduce.passes import Pass, passes
from vkrunner.triage.reduce.trials import Trial, first

_MANY_INSTRUCTIONS = 100_000


class Search:
    def __init__(self, oracle: Oracle, start: Failing) -> None:
        self._oracle = oracle
        self._known = {_digest(start.candidate)}  # the candidates that have been judged
        self._history = [start]  # those that were kept
        self.doing = ""  # the name of the pass
        self.tried = 0
        if start.failure.status != Status.FAIL:
            oracle.warm_up(start.candidate)

    @property
    def best(self) -> Failing:
        return self._history[-1]

    def run(self) -> Trial[None]:
        while (yield from self.round()):
            pass

    def round(self) -> Trial[bool]:
        """Go through the passes once. Whether any of them gained something."""
        before = self.best
        if share := before.failure.share:
            moved = yield from self._trial(to_front(before.candidate, share))
            if moved and moved.failure.share < share:
                self._keep(moved)
        for each in passes(before.candidate, is_slow=before.trace.instructions > _MANY_INSTRUCTIONS):
            yield from self._try(each)
        return self.best is not before

    def go_on_in_spirv(self) -> Trial[bool]:
        """Whether the failure survived the change of language."""
        if all(shader.language == "spirv" for shader in self.best.candidate.shaders):
            return True
        lowered = (yield Lower(self.best.candidate)).value
        failing = (yield from self._trial(lowered)) if lowered else None
        if failing:
            self._keep(failing)
            yield from self.run()
        return failing is not None

    def confirmed(self) -> Trial[Failing | None]:
        """The smallest candidate that fails a second time. One may have failed by chance, or been slow."""
        steps_back = 1
        while steps_back < len(self._history):
            if failing := (yield from self._oracle.fails_again(self._history[-steps_back])):
                return failing
            steps_back *= 2
        return (yield from self._oracle.fails_again(self._history[0]))

    def _keep(self, failing: Failing) -> None:
        self._known.add(_digest(failing.candidate))
        self._history.append(failing)

    def _try(self, each: Pass) -> Trial[None]:
        self.doing = each.name.replace("_", " ")
        chances = each.find(self.best.candidate)
        size = chances.count if each.in_halves else 1
        while size:
            starts = range(0, chances.count, size)
            while True:
                candidates = (chances.take(slice(at, at + size)) for at in starts)
                found = yield from first(map(self._trial, candidates))
                if found is None:
                    break
                number, failing = found
                self._keep(failing)
                chances = each.find(failing.candidate)
                starts = range(starts[number], chances.count, size)  # It goes on where it has gained.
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
    pickler = pickle.Pickler(data := io.BytesIO())
    pickler.fast = True
    pickler.dump(case)
    return hashlib.blake2b(data.getbuffer()).digest()
