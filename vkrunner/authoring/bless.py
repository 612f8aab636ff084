"""`run --bless`: writes a case's expectations into its YAML file.

A step that bless wrote carries a comment, by which a later bless finds it and writes it anew. An `expect`
that the user wrote stays, unless it has no values or fails. Each resource that a shader may change and
that nothing checks afterwards gets new steps at the end.
"""

import json
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from vkrunner.authoring.array_files import ArrayFiles
from vkrunner.authoring.expected import compared_count
from vkrunner.authoring.step_text import StepText, find_steps, with_lines_replaced
from vkrunner.authoring.truth import Truth
from vkrunner.casefiles import YAML_SUFFIXES
from vkrunner.casefiles.files import decode, read_bytes
from vkrunner.casefiles.yaml.loader import Draft, load_draft
from vkrunner.casefiles.yaml.writer.expectations import ExpectationWriter
from vkrunner.casefiles.yaml.writer.resources import DeclaredResources
from vkrunner.casefiles.yaml.writer.text import Lines, dump_items
from vkrunner.casefiles.yaml.writer.types import TypeWriter
from vkrunner.casefiles.yaml.writer.values import ValueWriter
from vkrunner.errors import CaseError, Location
from vkrunner.execute import Executor
from vkrunner.model.numbering import numbering
from vkrunner.model.outcome import Outcome, Status
from vkrunner.model.steps import (
    Capture,
    Copy,
    Dispatch,
    Draw,
    Expectation,
    ExpectSimilar,
    Repeat,
    Step,
    checked_names,
    each_step,
)
from vkrunner.planning.planner import Planner
from vkrunner.planning.reach import reach_of
from vkrunner.planning.subgroup_size import with_subgroup_sizes
from vkrunner.verify.expectation import verify

LONGEST_LIST = 1024  # more values than this go to a .npy file

_MARK = "# blessed by "


class Blessing(NamedTuple):
    """The files to write, the case's own last."""

    files: dict[str, bytes]
    summary: str


class _Look(NamedTuple):
    """An item of `steps` that checks a resource, or is an `expect` with no values yet."""

    text: StepText | None  # None if it stands elsewhere than in the case's own `steps`
    steps: tuple[Step, ...]


def bless(path: Path, variant: str, target_env: str | None, driver: Executor, seconds: float) -> Blessing:
    """Raises CaseError for a case that cannot be blessed. It changes no file."""
    if path.suffix.lower() not in YAML_SUFFIXES or variant:
        kind = "a family of cases" if variant else "a script"
        raise CaseError(
            f"this is {kind}; `vkrunner show` makes a file that can be blessed", Location(str(path))
        )
    return _Blesser(path, target_env, driver, seconds).run()


def _is_blessed(step: StepText) -> bool:
    return step.words[:2] == ("expect", "of") and any(comment.startswith(_MARK) for comment in step.comments)


class _Blesser:
    def __init__(self, path: Path, target_env: str | None, driver: Executor, seconds: float) -> None:
        self._path, self._data = path, read_bytes(path)
        self._text = decode(self._data, path)
        self._texts = find_steps(self._text, path)
        self._draft = self._load_without_blessed_values(target_env)
        self._truth = Truth(self._draft.case, driver, seconds)
        planner_device = self._truth.executor()
        self._plan = Planner(self._draft.case, planner_device.offer, planner_device.settings).plan()
        self._case = with_subgroup_sizes(self._draft.case, self._plan, planner_device.offer)
        lines = self._text.split("\n")
        blessed_lines = (lines[line] for step in self._texts if _is_blessed(step) for line in step.lines)
        self._arrays = ArrayFiles(path, self._text, "\n".join(blessed_lines))
        self._blessed: list[str] = []
        self._left_open: list[str] = []
        self._swayed_at: Location | None = None
        self._is_idle = False  # the new expectations hold without any launch

    def _load_without_blessed_values(self, target_env: str | None) -> Draft:
        """They may no longer fit their resources. Every line keeps its number."""
        placeholders = {}
        for step in filter(_is_blessed, self._texts):
            resource = json.dumps(step.words[2].partition(".")[0])
            placeholders[step.lines] = f"{step.indent}- expect: {{of: {resource}}}" + "\n" * len(step.lines)
        return load_draft(with_lines_replaced(self._text, placeholders), self._path, "", target_env)

    def run(self) -> Blessing:
        self._check_repeats_have_values()
        replacements = self._replacements()
        self._check_something_is_expected()
        self._check_repeats_hold()
        # The file's own bytes are edited, so that it keeps its byte order mark and its newlines.
        new_text = with_lines_replaced(self._data.decode("utf-8"), replacements)
        return Blessing({**self._arrays.contents, str(self._path): new_text.encode()}, self._summary())

    def _replacements(self) -> dict[range, str]:
        """The new text for some of the file's lines."""
        end, unchecked = len(self._case.steps), self._unchecked()
        looks_by_position = self._looks_by_position()
        names = {
            position: [name for look in looks for step in look.steps for name in _looked_at(step)]
            for position, looks in looks_by_position.items()
        }
        names[end] += unchecked
        outcomes = self._truth.at({position: list(dict.fromkeys(each)) for position, each in names.items()})
        replacements: dict[range, str] = {}
        for (position, looks), outcome in zip(looks_by_position.items(), outcomes, strict=True):
            if outcome.trace:
                self._swayed_at = self._swayed_at or outcome.trace.swayed_at
            replacements |= self._rewritten(looks, outcome)
            if position == end and unchecked:
                self._check_needs_launches(unchecked, outcome)
                last = self._texts[-1]
                added = "".join(self._steps_for(name, outcome, last.indent) for name in unchecked)
                replacements[range(last.lines.stop, last.lines.stop)] = added
        return replacements

    def _check_something_is_expected(self) -> None:
        has_checks = any(isinstance(step, Expectation) for step in each_step(self._case.steps))
        if self._blessed or (has_checks and not self._left_open):
            return
        reason = "no shader writes anything"
        if self._left_open:
            reason = "its results are all the driver's choice, or never written"
        if self._swayed_at:
            reason += f"; at {self._swayed_at} a branch or an address hangs on that choice"
        raise CaseError(f"there is nothing to expect: {reason}", self._case.where)

    def _check_needs_launches(self, names: list[str], outcome: Outcome) -> None:
        """A driver that does nothing must not pass. An empty picture is a test only on request."""
        steps = list(each_step(self._case.steps))
        if any(_looked_at(step) for step in steps):
            return
        idle = self._truth.without_launches(names)
        expected = [step for name in names for step in self._truth.expectations(outcome, name)]
        self._is_idle = idle.status == Status.PASS and not any(self._fails(step, idle) for step in expected)
        if self._is_idle and any(isinstance(step, Draw) for step in steps):
            advice = f"if that is meant, add the step `expect: {{of: {names[0]}}}`"
            raise CaseError(f"the draws leave {', '.join(names)} unchanged; {advice}", self._case.where)

    def _check_repeats_have_values(self) -> None:
        """A check within a `repeat` sees other values in each round, so it cannot be written."""
        for step in each_step(step for step in self._case.steps if isinstance(step, Repeat)):
            if isinstance(step, Capture) and not step.printed:
                raise CaseError("--bless cannot give values to an `expect` within a repeat", step.where)

    def _check_repeats_hold(self) -> None:
        steps = tuple(step for step in self._case.steps if not _looked_at(step))
        if any(isinstance(step, Expectation) for step in each_step(steps)):
            outcome = self._truth.executor().run(replace(self._case, steps=steps))
            if outcome.status == Status.FAIL:
                raise CaseError(f"a check within a repeat fails on {self._truth.source}: {outcome.message}")

    def _summary(self) -> str:
        if not self._blessed:
            return f"its expectations hold on {self._truth.source}"
        summary = f"{', '.join(dict.fromkeys(self._blessed))} by {self._truth.source}"
        if self._left_open:
            summary += f"; not {', '.join(self._left_open)}, which the run leaves open or never writes"
        if self._is_idle:
            summary += "; they would pass without any launch, so choose other inputs"
        return summary

    def _looks_by_position(self) -> dict[int, list[_Look]]:
        """The items of `steps` that are checks, by the position of the next step that does something."""
        steps = self._case.steps
        by_line = {line + 1: text for text in self._texts for line in text.lines}
        looks: dict[int, list[_Look]] = {}
        waiting = []
        for where, span in self._draft.items:
            item = steps[span.start : span.stop]
            if all(_looked_at(step) for step in item):
                text = by_line.get(where.line) if where.file == str(self._path) else None
                waiting.append(_Look(text, item))
            elif waiting:
                looks[span.start], waiting = waiting, []
        return {**looks, len(steps): waiting}

    def _unchecked(self) -> list[str]:
        """The resources that hold results at the end, and that no step checks once they do."""
        changed: set[str] = set()
        for step in each_step(self._case.steps):
            if isinstance(step, Dispatch | Draw):
                changed |= reach_of(self._plan.programs[step.pipeline], self._plan.resources).stored
            elif isinstance(step, Copy) and step.source in changed:
                changed.add(step.target)
            changed -= set(_looked_at(step))
        readable = (
            name for name, each in self._case.resources.items() if not each.shape or each.shape.samples == 1
        )
        return [name for name in readable if name in changed]

    def _fails(self, step: Step, outcome: Outcome) -> bool:
        assert isinstance(step, Expectation)
        return verify(step, self._case.resources, outcome.buffers.__getitem__, evidence=False) is not None

    def _rewritten(self, looks: list[_Look], outcome: Outcome) -> dict[range, str]:
        """New text for those of some adjacent checks that have no values, or fail.

        Each resource gets its steps once. The user's comments go before them.
        """
        replacements: dict[range, str] = {}
        done: set[str] = set()
        for look in looks:
            if not any(isinstance(step, Capture) or self._fails(step, outcome) for step in look.steps):
                continue
            text = self._replaceable_text(look)
            comments = (comment for comment in text.comments if not comment.startswith(_MARK))
            replacements[text.lines] = "".join(f"{text.indent}{comment}\n" for comment in comments)
            (name,) = _looked_at(look.steps[0])
            if name not in done:
                done.add(name)
                replacements[text.lines] += self._steps_for(name, outcome, text.indent)
        return replacements

    def _replaceable_text(self, look: _Look) -> StepText:
        text, where = look.text, look.steps[0].where
        if any(isinstance(step, ExpectSimilar) for step in look.steps):
            raise CaseError(f"this fails on {self._truth.source}, and has no values to bless", where)
        if text is None or text.words[:1] != ("expect",):
            raise CaseError(
                "--bless cannot rewrite this step, since it is not an item of `steps` itself", where
            )
        if text.has_anchor:
            raise CaseError("--bless cannot rewrite this step, since an alias may need its anchor", where)
        return text

    def _steps_for(self, name: str, outcome: Outcome, indent: str) -> str:
        steps = self._truth.expectations(outcome, name)
        compared, total = sum(map(compared_count, steps)), numbering(self._case.resources[name]).count
        if steps:
            self._blessed.append(name if compared == total else f"{name} ({compared} of its {total} values)")
        else:
            self._left_open.append(name)
        values = ValueWriter(self._arrays.add, LONGEST_LIST)
        writer = ExpectationWriter(DeclaredResources(self._case, TypeWriter(), values))
        written = ""
        for number in range(len(steps)):
            fields, _ = writer.expect(steps, number)
            first_line, _, rest = dump_items([Lines(expect=fields)], indent).partition("\n")
            written += f"{first_line}  {_MARK}{self._truth.source}\n{rest}"
        return written


def _looked_at(step: Step) -> tuple[str, ...]:
    """The resources of a check, or of an `expect` that has no values yet."""
    if isinstance(step, Capture):
        return () if step.printed else (step.resource,)
    return checked_names(step) if isinstance(step, Expectation) else ()
