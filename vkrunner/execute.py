"""Runs cases in this process: plans each, walks its steps on a device, and gives a verdict."""

import zlib
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial

from vkrunner.backends.interface import Session
from vkrunner.backends.table import backend_for
from vkrunner.data.values import POISON, Bytes
from vkrunner.errors import (
    CaseError,
    DeviceLost,
    DeviceNotCreated,
    DriverError,
    NotSupported,
    OutOfTime,
    SetupError,
    Undefined,
)
from vkrunner.model import log
from vkrunner.model.case import Case
from vkrunner.model.memory import OTHER_POISON
from vkrunner.model.outcome import DeviceInfo, Mismatch, Outcome, Settings, Status, Witness
from vkrunner.model.pipelines import Pipeline
from vkrunner.model.plan import Offer, Plan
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
from vkrunner.planning.planner import Planner
from vkrunner.planning.purpose import check_purpose
from vkrunner.planning.reach import reach_of
from vkrunner.planning.spirv_tools import find_validator
from vkrunner.planning.subgroup_size import with_subgroup_sizes
from vkrunner.planning.tools import Tools
from vkrunner.verify.expectation import verify
from vkrunner.verify.indices import check_indices
from vkrunner.verify.poison import PoisonWatch
from vkrunner.verify.unwritten import Sightings, find_unwritten
from vkrunner.verify.values import member_checks, with_all_members

_STATUSES = {
    CaseError: Status.ERROR,
    SetupError: Status.ERROR,  # a compiler that only some cases need
    NotSupported: Status.NOT_SUPPORTED,
    DriverError: Status.FAIL,
    DeviceNotCreated: Status.FAIL,
    DeviceLost: Status.CRASH,
    Undefined: Status.ERROR,
    OutOfTime: Status.TIMEOUT,
}
_MOST_MISMATCHES = 10


def list_devices(settings: Settings) -> list[DeviceInfo]:
    return backend_for(settings.icd).list_devices(settings)


class _Walk:
    """One run through a case's steps. It goes on after a mismatch, to show the next few too."""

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
        self._watch = None
        if doubtful_from is None and any(isinstance(step, Expectation) for step in plan.steps):
            self._watch = PoisonWatch(plan, session.read, self._loaded_by)
        self._wants_digest, self._digest = settings.digest, 0
        self._read = session.read
        self._mismatches: list[Mismatch] = []
        self._reported_members: list[ExpectValues] = []  # the next steps, which a mismatch has covered
        self._buffers: dict[str, Bytes] = {}

    def _loaded_by(self, pipeline: Pipeline) -> set[str]:
        return reach_of(self._plan.programs[pipeline], self._plan.resources).loaded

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
                self._buffers[step.resource] = self._session.capture(step.resource)
            case _:
                assert not isinstance(step, Repeat)
                self._check(step, number)

    def _check(self, step: Expectation, number: int) -> None:
        if self._reported_members and self._reported_members[0] is step:
            del self._reported_members[0]
            return
        mismatch = verify(step, self._plan.resources, self._read_to_check, self._evidence)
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
            self.sightings.note(step, self._read)

    def _notes(self) -> list[str]:
        """What helps to make sense of wrong values."""
        from vkrunner.verify.layouts import layout_notes

        notes, file = layout_notes(self._plan), self._case.where.file
        if any(mismatch.where.file != file for mismatch in self._mismatches):
            notes.append(f"  The case comes from {file}; `vkrunner show` prints it in one piece.")
        return notes

    def run(self, modules: Mapping[str, bytes]) -> Outcome:
        for number, step in enumerate(unrolled(self._case.steps)):
            if isinstance(step, Expectation):
                self._take(step, number)
                self._watch_for_poison(number, step)
            else:
                self._watch_for_poison(number, step)
                self._take(step, number)
            if len(self._mismatches) >= _MOST_MISMATCHES:
                break
        for resource, offset, end in self._session.overruns():
            name, where = resource.name, resource.where
            limit = f"it has {end}" if end == resource.size else f"its bound range ends at {end}"
            message = f"{where}: a shader wrote past the end of '{name}': at byte {offset}, and {limit}"
            self._found(Mismatch(where, name, message))
        alarms = {
            f"{program.pipeline.where}: {meanings.splitlines()[:number][-1]}": None
            for program in self._plan.programs.values()
            for name, meanings in program.alarms.items()
            if (number := int.from_bytes(self._read(name)[:4].tobytes(), "little"))
        }
        messages = [*alarms, *(mismatch.message for mismatch in self._mismatches)]
        status = Status.FAIL if messages else Status.PASS
        if self._mismatches:
            messages += self._notes()
        outcome = Outcome(status, "\n".join(messages), tuple(self._mismatches), modules, self._buffers)
        if self._plan.print_formats:
            outcome = replace(outcome, log=log.read_log(self._read(log.RESOURCE), self._plan.print_formats))
        if self._wants_digest:
            outcome = replace(outcome, digest=f"{self._digest:08x}")
        return self._session.annotate(outcome)


class _LaterFailure(Exception):
    """A case passed, and then failed when it ran again to settle a doubt about unwritten memory."""

    def __init__(self, outcome: Outcome, poison: int) -> None:
        note = "A run before this one passed."
        if poison == OTHER_POISON:
            note += (
                f" There, memory that was never written held {POISON:#x}; here it held {poison:#x}."
                " So the check rests on such memory, or else the result varies."
            )
        self.outcome = replace(outcome, message=f"{outcome.message}\n  {note}")


class Executor:
    """Owns a device, and runs one case at a time. A driver's crash takes the process with it."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        if settings.validate_modules:
            find_validator(Tools(settings.tools))
        self._backend = backend_for(settings.icd)(settings)
        self.device: DeviceInfo = self._backend.info
        self.offer = self._backend.offer

    def _walk(
        self, case: Case, planner: Planner, plan: Plan, poison: int, doubtful_from: int | None = None
    ) -> tuple[Outcome, _Walk]:
        enabled = frozenset(planner.extras)
        robust = any(name.startswith("robustBufferAccess") for name in enabled)
        with closing(self._backend.open(plan, enabled, poison)) as session:
            walk = _Walk(case, plan, self.offer, session, self.settings, robust, doubtful_from)
            try:
                return walk.run(planner.modules), walk
            except (Undefined, OutOfTime) as error:
                status, undefined = _STATUSES[type(error)], isinstance(error, Undefined)
                outcome = Outcome(status, str(error), modules=planner.modules, undefined=undefined)
                return session.annotate(outcome), walk

    def _run(self, case: Case, planner: Planner) -> Outcome:
        plan = planner.plan()
        check_purpose(case, plan)
        case = with_subgroup_sizes(case, plan, self.offer)
        outcome, first = self._walk(case, planner, plan, POISON)
        if outcome.status != Status.PASS or first.doubtful_from is None:
            return outcome
        walk_again = partial(self._walk, case, planner, plan, doubtful_from=first.doubtful_from)

        def run_again(poison: int) -> Sightings:
            later, walk = walk_again(poison)
            if later.status != Status.PASS:
                raise _LaterFailure(later, poison)
            return walk.sightings

        try:
            mismatch = find_unwritten(first.sightings, plan.resources, run_again)
        except _LaterFailure as failure:
            return failure.outcome
        if mismatch is None:
            return outcome
        return replace(outcome, status=Status.FAIL, message=mismatch.message, mismatches=(mismatch,))

    def run(self, case: Case) -> Outcome:
        """After an outcome of Crash, this process must run nothing more."""
        planner = Planner(case, self.offer, self.settings, self._backend.literal)
        try:
            outcome = self._run(case, planner)
        except tuple(_STATUSES) as error:
            outcome = Outcome(_STATUSES[type(error)], str(error), modules=planner.modules)
            outcome = replace(outcome, no_device=isinstance(error, DeviceNotCreated))
        finally:
            complaints = self._backend.take_complaints()
        if complaints:
            status = outcome.status if outcome.status == Status.CRASH else Status.FAIL
            message = "\n".join([*complaints[:_MOST_MISMATCHES], outcome.message]).strip()
            outcome = replace(outcome, status=status, message=message)
        return replace(outcome, tools=planner.tools)

    def close(self) -> None:
        self._backend.close()
