"""One run through a case's steps, in one session of a backend."""

import zlib
from collections.abc import Mapping
from dataclasses import replace

from vkrunner.backends.interface import Overrun, Session
from vkrunner.data.values import Bytes
from vkrunner.model import log
from vkrunner.model.case import Case
from vkrunner.model.memory import covers
from vkrunner.model.outcome import Mismatch, Outcome, Status, Witness
from vkrunner.model.pipelines import Pipeline
from vkrunner.model.plan import Offer, Plan
from vkrunner.model.settings import Settings
from vkrunner.model.steps import (
    Capture,
    Clear,
    Copy,
    Dispatch,
    Draw,
    Expectation,
    ExpectValues,
    Indirect,
    Repeat,
    Step,
    Write,
    each_step,
    unrolled,
)
from vkrunner.planning.reach import reach_of
from vkrunner.verify.expectation import verify
from vkrunner.verify.poison import PoisonWatch
from vkrunner.verify.unwritten import Sightings
from vkrunner.verify.values import member_checks, with_all_members

MOST_MISMATCHES = 10
# Once the mismatches of a case hold this many bytes of values and pictures, later ones come without.
_EVIDENCE_BYTES = 128 << 20


def _evidence_size(mismatch: Mismatch) -> int:
    arrays = [mismatch.actual, mismatch.expected]
    if pictures := mismatch.pictures:
        arrays += [pictures.expected, pictures.actual, pictures.difference]
    return sum(array.nbytes for array in arrays if array is not None)


def _overrun_mismatch(overrun: Overrun) -> Mismatch:
    resource, offset, end = overrun
    limit = f"it has {end}" if end == resource.size else f"its bound range ends at {end}"
    message = f"a shader wrote past the end of '{resource.name}': at byte {offset}, and {limit}"
    return Mismatch(resource.where, resource.name, f"{resource.where}: {message}")


class Walk:
    """It goes on after a mismatch, to show the next few too."""

    def __init__(
        self,
        case: Case,
        plan: Plan,
        offer: Offer,
        session: Session,
        settings: Settings,
        robust: bool,
        doubtful_from: int | None,
    ) -> None:
        self._case, self._plan, self._offer, self._session = case, plan, offer, session
        self._evidence, self._robust = settings.evidence, robust
        # The number of the first step that may have used unwritten memory. A first run finds it out.
        self.doubtful_from = doubtful_from
        self.sightings = Sightings()  # what the checks saw from that step on
        self.overruns: list[Mismatch] = []
        self._watch = None
        if doubtful_from is None and any(isinstance(step, Expectation) for step in plan.steps):
            self._watch = PoisonWatch(plan, session.read, self._loaded_by)
        self._wants_digest, self._digest = settings.digest, 0
        self._read = session.read
        self._mismatches: list[Mismatch] = []
        self._reported_members: list[ExpectValues] = []  # the next steps, which a mismatch has covered
        self._listings: list[str] = []
        self._buffers: dict[str, Bytes] = {}

    def _loaded_by(self, pipeline: Pipeline) -> set[str]:
        program, resources = self._plan.programs[pipeline], self._plan.resources
        if not self._session.follows_unwritten:
            return reach_of(program, resources).loaded
        # It does not follow padding, which a shader may copy with the rest.
        padded = {
            name for name, each in resources.items() if each.content and not covers(each.content, each.size)
        }
        return padded & reach_of(program, resources).loaded if padded else set()

    def _read_to_check(self, name: str) -> Bytes:
        data = self._read(name)
        if self._wants_digest:
            self._digest = zlib.crc32(data.data, self._digest)
        return data

    def _launch(self, step: Dispatch | Draw) -> None:
        program = self._plan.programs[step.pipeline]
        push, size = program.push or step.push, program.push_size
        if isinstance(push, str):
            push = self._read(push)[:size].tobytes()
        commands = self._commands(step, step.indirect) if step.indirect else [step]
        for command in commands:
            if isinstance(command, Draw) and command.indexed and not (program.lenient or self._robust):
                from vkrunner.verify.indices import check_indices

                check_indices(command, self._plan.resources, self._read)
        if step.indirect and isinstance(step, Dispatch):  # so that a backend need not read the command itself
            step = replace(commands[0], indirect=step.indirect)
        self._session.launch(step, push[:size].ljust(size, b"\0"))

    def _commands(self, step: Dispatch | Draw, indirect: Indirect) -> list[Dispatch | Draw]:
        from vkrunner.model.indirect import direct_launches
        from vkrunner.planning.launches import check_command

        commands = direct_launches(step, self._read)
        for command in commands:
            check_command(command, indirect.resource, self._plan, self._offer)
        return commands

    def _found(self, mismatch: Mismatch | None) -> None:
        if mismatch is None:
            return
        if self._evidence and not self._mismatches:
            for name, resource in self._case.resources.items():
                if self._session.is_evidence(name):
                    self._buffers.setdefault(resource.name, self._read(name).copy())
        self._mismatches.append(mismatch)

    def _take(self, step: Step, number: int) -> None:
        match step:
            case Dispatch() | Draw():
                self._launch(step)
            case Clear():
                self._session.clear(step)
            case Write():
                self._session.write(step)
            case Copy():
                self._session.copy(step)
            case Capture():
                self._buffers[step.key] = self._session.capture(step)
                if step.printed:
                    self._print(step.resource)
            case _:
                assert not isinstance(step, Repeat)
                self._check(step, number)

    def _print(self, name: str) -> None:
        from vkrunner.verify.listing import listing

        self._listings.append(listing(self._plan.resources[name], self._buffers[name]))

    def _check(self, step: Expectation, number: int) -> None:
        if self._reported_members and self._reported_members[0] is step:
            del self._reported_members[0]
            return
        with_evidence = self._evidence and sum(map(_evidence_size, self._mismatches)) < _EVIDENCE_BYTES
        mismatch = verify(step, self._plan.resources, self._read_to_check, with_evidence)
        if mismatch is None:
            return
        if isinstance(step, ExpectValues) and step.member:
            checks = member_checks(step, each_step(self._case.steps))
            resource = self._plan.resources[step.resource]
            mismatch = with_all_members(
                mismatch, checks, resource, self._read(step.resource)[: resource.size]
            )
            self._reported_members = checks[checks.index(step) + 1 :]
        self._found(replace(mismatch, witness=(mismatch.witness or Witness())._replace(step=number)))

    def _watch_for_poison(self, number: int, step: Step) -> None:
        if self._mismatches:  # the case has failed already
            return
        if self._watch and self._watch.raises_doubt(step):
            self.doubtful_from, self._watch = number, None
        if self.doubtful_from is not None and number >= self.doubtful_from and isinstance(step, Expectation):
            self.sightings.note(step, number, self._read)

    def _notes(self) -> list[str]:
        """What helps to make sense of wrong values."""
        from vkrunner.verify.layouts import layout_notes

        notes, file = layout_notes(self._plan), self._case.where.file
        if any(mismatch.where.file != file for mismatch in self._mismatches):
            notes.append(f"  The case comes from {file}; `vkrunner show` prints it in one piece.")
        return notes

    def _alarms(self) -> list[str]:
        """What compiled kernels have reported of themselves, such as a store outside a buffer."""
        messages = []
        for program in self._plan.programs.values():
            for name, meanings in program.alarms.items():
                # An alarm's first word is 0, or picks a line of its meanings, counting from 1.
                if line := int.from_bytes(self._read(name)[:4].tobytes(), "little"):
                    messages.append(f"{program.pipeline.where}: {meanings.splitlines()[:line][-1]}")
        return list(dict.fromkeys(messages))

    def run(self, modules: Mapping[str, bytes]) -> Outcome:
        for number, step in enumerate(unrolled(self._case.steps)):
            if isinstance(step, Expectation):
                self._take(step, number)
                self._watch_for_poison(number, step)
            else:
                self._watch_for_poison(number, step)
                self._take(step, number)
            if len(self._mismatches) >= MOST_MISMATCHES:
                break
        for overrun in self._session.overruns():
            self.overruns.append(_overrun_mismatch(overrun))
            self._found(self.overruns[-1])
        messages = [*self._alarms(), *(mismatch.message for mismatch in self._mismatches)]
        status = Status.FAIL if messages else Status.PASS
        if self._mismatches:
            messages += self._notes()
        outcome = Outcome(status, "\n".join(messages), tuple(self._mismatches), modules, self._buffers)
        if self._plan.print_formats:
            outcome = replace(outcome, log=log.read_log(self._read(log.RESOURCE), self._plan.print_formats))
        if self._wants_digest:
            outcome = replace(outcome, digest=f"{self._digest:08x}")
        outcome = self._session.annotate(outcome)
        return replace(outcome, log=(*outcome.log, *self._listings)) if self._listings else outcome
