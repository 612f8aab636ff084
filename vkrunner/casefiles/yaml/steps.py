"""`steps`, with the checks that keep a case from passing without testing anything."""

from collections.abc import Callable

from vkrunner.casefiles.yaml import dispatches, expectations
from vkrunner.casefiles.yaml.nodes import Node
from vkrunner.casefiles.yaml.numbers import integer
from vkrunner.casefiles.yaml.pipelines import Context
from vkrunner.errors import Location
from vkrunner.model.pipelines import Pipeline
from vkrunner.model.steps import (
    Capture,
    Clear,
    Copy,
    Dispatch,
    Draw,
    Expectation,
    Repeat,
    Step,
    Write,
    checked_names,
)

MAX_RUNS = 10_000_000  # of one step, through the repeats around it

Reader = Callable[[Context, Node], Step]


class StepReader:
    def __init__(self, context: Context, is_draft: bool) -> None:
        self._context, self._is_draft = context, is_draft
        self.items: list[tuple[Location, range]] = []  # as in Draft
        self._reached: set[str] = set()  # what the steps so far might have written
        self._pipelines: set[Pipeline] = set()
        self._expectations = 0

    def read_all(self, node: Node) -> tuple[Step, ...]:
        steps = self._read(node, 1, self.items)
        if self._context.lenient or self._is_draft:
            return steps
        if not self._expectations:
            raise node.error(
                "the case has no expect step, so it would pass whatever happened; --bless writes some"
            )
        return steps

    def _read(self, node: Node, runs: int, items: list[tuple[Location, range]]) -> tuple[Step, ...]:
        steps: list[Step] = []
        for item in node.flat():
            fields = item.fields("step")
            if len(fields) != 1:
                raise item.error("a step has one key, such as dispatch or expect; start each with '-'")
            ((kind, body),) = fields.items()
            first = len(steps)
            for step in self._step(kind, body, runs):
                self._note(step, body)
                steps.append(step)
            items.append((item.where, range(first, len(steps))))
        return tuple(steps)

    def _step(self, kind: str, node: Node, runs: int) -> list[Step]:
        if kind == "expect":
            return self._expect(node)
        if kind == "repeat":
            return [self._repeat(node, runs)]
        return [_reader_of(kind)(self._context, node)]

    def _expect(self, node: Node) -> list[Step]:
        fields = node.fields("expect")
        if self._is_draft and fields.keys() == {"of"}:
            declared, _ = self._context.catalog.find_member(fields["of"])
            return [Capture(node.where, declared.name)]
        return [*expectations.expect(self._context, node)]

    def _repeat(self, node: Node, runs: int) -> Repeat:
        fields = node.fields("repeat")
        count = integer(fields["count"], 1, MAX_RUNS // runs)
        if not fields["steps"].flat():
            raise node.error("there are no steps to repeat")
        return Repeat(node.where, count, self._read(fields["steps"], runs * count, []))

    def _note(self, step: Step, node: Node) -> None:
        if self._context.lenient:
            return
        if isinstance(step, Dispatch | Draw):
            if step.pipeline not in self._pipelines:
                self._pipelines.add(step.pipeline)
                self._follow(step.pipeline.attached_and_bound())
            if isinstance(step.push, str):
                self._follow(self._pointees(step.push))
        elif isinstance(step, Expectation):
            self._expectations += 1
            for name in checked_names(step):
                if name not in self._reached and self._context.resources[name].content is None:
                    raise node.error(f"{name} has no init, and no earlier step could have written it")
        elif isinstance(step, Copy):
            self._follow([step.target, *self._pointees(step.source)])
        elif isinstance(step, Clear):
            self._reached.update([step.target.resource, *self._levels(step.target.resource)])
        elif isinstance(step, Write):
            self._reached.add(step.resource)

    def _levels(self, name: str) -> list[str]:
        declared = self._context.catalog.declared.get(name)
        return [level.name for level in declared.levels] if declared else []

    def _pointees(self, name: str) -> list[str]:
        return [relocation.target for relocation in self._context.resources[name].relocations]

    def _follow(self, names: list[str]) -> None:
        """Note resources as reached, with those that they hold the addresses of."""
        seen = set()
        while names:
            name = names.pop()
            if name not in seen:
                seen.add(name)
                names += self._pointees(name)
                names += self._levels(name)
        self._reached |= seen


def _copy(context: Context, node: Node) -> Copy:
    fields = node.fields("copy")
    source, target = context.catalog.find(fields["from"]), context.catalog.find(fields["to"])
    if source is target:
        raise node.error(f"{source.name} cannot be copied to itself")
    if source.size > target.size:
        raise node.error(
            f"the {source.size} bytes of {source.name} do not fit the {target.size} of {target.name}"
        )
    return Copy(node.where, source.name, target.name)


def _print(context: Context, node: Node) -> Capture:
    return Capture(node.where, context.catalog.find(node).name, printed=True)


_READERS: dict[str, Reader] = {
    "dispatch": dispatches.dispatch,
    "write": expectations.write,
    "copy": _copy,
    "print": _print,
}


def _reader_of(kind: str) -> Reader:
    if kind in _READERS:
        return _READERS[kind]
    if kind == "trace":
        from vkrunner.casefiles.yaml.traces import trace

        return trace
    from vkrunner.casefiles.yaml.draws import clear, draw

    return draw if kind == "draw" else clear
