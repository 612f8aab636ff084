"""Removes steps, checks and requirements, and repeats less often."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from vkrunner.model.case import Case
from vkrunner.model.steps import Repeat, Step
from vkrunner.triage.reduce.chances import Chances, alternatives, chances, smaller_numbers
from vkrunner.triage.reduce.edits import pruned


def steps(case: Case) -> Chances[Case]:
    def without(taken: Sequence[int]) -> Case:
        kept = tuple(step for at, step in enumerate(case.steps) if at not in taken)
        return pruned(replace(case, steps=kept))

    return chances(range(len(case.steps))[::-1], without)


def repeats(case: Case) -> Chances[Case]:
    return alternatives([pruned(replace(case, steps=shorter)) for shorter in _shorter(case.steps)])


def _shorter(steps: tuple[Step, ...]) -> Iterator[tuple[Step, ...]]:
    """The steps, with one Repeat changed."""
    for place, step in enumerate(steps):
        if not isinstance(step, Repeat):
            continue
        inner = step.steps
        fewer = [inner[:at] + inner[at + 1 :] for at in range(len(inner)) if len(inner) > 1]
        repeated = [replace(step, count=count) for count in smaller_numbers(step.count, least=2)]
        repeated += [replace(step, steps=each) for each in (*fewer, *_shorter(inner))]
        for instead in (inner, *((each,) for each in repeated)):
            yield steps[:place] + instead + steps[place + 1 :]


def leniency(case: Case) -> Chances[Case]:
    """A script may test nothing, and without its leniency a candidate that does is refused."""
    return alternatives([replace(case, lenient=False)] if case.lenient else [])


def requirements(case: Case) -> Chances[Case]:
    """What a module needs is inferred anyway. Without one that makes it defined, the reference refuses it."""

    def without(taken: Sequence[object]) -> Case:
        return replace(case, requires=tuple(each for each in case.requires if each not in taken))

    return chances(case.requires, without)
