"""Takes a case from its plan to its outcome, in as many runs as its verdict needs."""

from contextlib import closing
from dataclasses import replace

from vkrunner.backends.table import backend_for
from vkrunner.data.values import POISON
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
from vkrunner.execute.walk import MOST_MISMATCHES, Walk
from vkrunner.model.case import Case
from vkrunner.model.memory import OTHER_POISON, ZERO_POISON, covers
from vkrunner.model.outcome import Mismatch, Outcome, Status
from vkrunner.model.plan import Plan
from vkrunner.model.settings import DeviceInfo, Settings
from vkrunner.model.steps import Copy, launches_in
from vkrunner.planning.planner import Planner
from vkrunner.planning.purpose import check_purpose
from vkrunner.planning.reach import reach_of
from vkrunner.planning.spirv_tools import find_validator
from vkrunner.planning.subgroup_size import with_subgroup_sizes
from vkrunner.planning.tools import Tools
from vkrunner.verify.unwritten import Sightings, find_unwritten

_STATUSES: dict[type[Exception], Status] = {
    CaseError: Status.ERROR,
    SetupError: Status.ERROR,  # a compiler that only some cases need
    NotSupported: Status.NOT_SUPPORTED,
    DriverError: Status.FAIL,
    DeviceNotCreated: Status.FAIL,
    DeviceLost: Status.CRASH,
    Undefined: Status.ERROR,
    OutOfTime: Status.TIMEOUT,
}


def list_devices(settings: Settings) -> list[DeviceInfo]:
    return backend_for(settings.icd).list_devices(settings)


def _outcome_of(error: Exception, planner: Planner) -> Outcome:
    return Outcome(
        _STATUSES[type(error)],
        str(error),
        modules=planner.modules,
        no_device=isinstance(error, DeviceNotCreated),
        undefined=isinstance(error, Undefined),
    )


def _failed_by(mismatches: list[Mismatch], outcome: Outcome) -> Outcome:
    if not mismatches:
        return outcome
    message = "\n".join(mismatch.message for mismatch in mismatches)
    return replace(outcome, status=Status.FAIL, message=message, mismatches=tuple(mismatches))


def _is_robust(planner: Planner) -> bool:
    return any(name.startswith("robustBufferAccess") for name in planner.extras)


def _may_load_poison(plan: Plan) -> bool:
    """Whether a launch may compute with a resource that began with poison, or was given some by a copy."""
    suspects = {name for name, each in plan.resources.items() if not covers(each.content, each.size)}
    suspects |= {step.target for step in plan.steps if isinstance(step, Copy)}
    for step in launches_in(plan.steps):
        loaded = reach_of(plan.programs[step.pipeline], plan.resources).loaded
        if not suspects.isdisjoint(loaded) or (isinstance(step.push, str) and step.push in suspects):
            return True
    return False


class _LaterFailure(Exception):
    """A case passed, and then failed when it ran again to settle a doubt about unwritten memory."""

    def __init__(self, outcome: Outcome, poison: int) -> None:
        note = "Earlier runs of the case passed, so its results vary."
        if poison != POISON:
            note = (
                f"The case passes if memory that was never written holds {POISON:#x}, and in this run it held"
                f" {poison:#x}. So these values come from such memory, unless they vary from run to run."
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

    def run(self, case: Case) -> Outcome:
        """After an outcome of Crash, this process must run nothing more."""
        planner = Planner(case, self.offer, self.settings, self._backend.literal)
        plan = None
        try:
            plan = planner.plan()
            check_purpose(case, plan)
            outcome = self._verdict(with_subgroup_sizes(case, plan, self.offer), planner, plan)
        except tuple(_STATUSES) as error:
            outcome = _outcome_of(error, planner)
        finally:
            complaints = self._backend.take_complaints()
        if complaints:
            status = outcome.status if outcome.status == Status.CRASH else Status.FAIL
            message = "\n".join([*complaints[:MOST_MISMATCHES], outcome.message]).strip()
            outcome = replace(outcome, status=status, message=message)
        if plan is not None and self._wants_executables(outcome):
            outcome = self._with_executables(outcome, planner, plan)
        return replace(outcome, tools=planner.tools)

    def _verdict(self, case: Case, planner: Planner, plan: Plan) -> Outcome:
        """One run gives it, unless that run passes and leaves a doubt that only more runs can settle."""
        outcome, first = self._walk(case, planner, plan, POISON)
        if outcome.status == Status.PASS and first.doubtful_from is not None:
            outcome = self._check_for_unwritten(outcome, first, case, planner, plan)
        is_measured = any(
            bound.descriptor.measured for each in plan.programs.values() for bound in each.bound
        )
        # A literal backend sees every overrun in the first run, and under robustness an overrun is defined.
        may_hide_overruns = is_measured and not (self._backend.literal or _is_robust(planner))
        if outcome.status == Status.PASS and may_hide_overruns:
            outcome = self._check_measured_buffers(outcome, case, planner, plan)
        return outcome

    def _check_measured_buffers(self, outcome: Outcome, case: Case, planner: Planner, plan: Plan) -> Outcome:
        from vkrunner.planning.measured import with_constant_lengths

        probe = with_constant_lengths(plan)
        return _failed_by(self._walk(case, planner, probe, POISON)[1].overruns, outcome) if probe else outcome

    def _check_for_unwritten(
        self, outcome: Outcome, first: Walk, case: Case, planner: Planner, plan: Plan
    ) -> Outcome:
        def run_again(poison: int) -> Sightings:
            later, walk = self._walk(case, planner, plan, poison, first.doubtful_from)
            if later.status != Status.PASS:
                raise _LaterFailure(later, poison)
            return walk.sightings

        try:
            for poison in (OTHER_POISON, ZERO_POISON) if _may_load_poison(plan) else (OTHER_POISON,):
                if mismatch := find_unwritten(first.sightings, plan.resources, poison, run_again):
                    return _failed_by([mismatch], outcome)
        except _LaterFailure as failure:
            return failure.outcome
        return outcome

    def _walk(
        self, case: Case, planner: Planner, plan: Plan, poison: int, doubtful_from: int | None = None
    ) -> tuple[Outcome, Walk]:
        enabled = frozenset(planner.extras)
        with closing(self._backend.open(plan, enabled, poison)) as session:
            walk = Walk(case, plan, self.offer, session, self.settings, _is_robust(planner), doubtful_from)
            try:
                return walk.run(planner.modules), walk
            except (Undefined, OutOfTime) as error:
                return session.annotate(_outcome_of(error, planner)), walk

    def _wants_executables(self, outcome: Outcome) -> bool:
        if outcome.no_device or outcome.status not in (Status.PASS, Status.FAIL, Status.NOT_SUPPORTED):
            return False
        return bool(self.settings.pipeline_info) or (self.settings.evidence and outcome.status == Status.FAIL)

    def _with_executables(self, outcome: Outcome, planner: Planner, plan: Plan) -> Outcome:
        """Add what the driver's compiler made. The verdict stands, whether the driver tells that or not."""
        try:
            executables = self._backend.executables(plan, frozenset(planner.extras))
            lines = [executable.summary() for executable in executables]
        except (NotSupported, DriverError, DeviceNotCreated, CaseError) as error:
            executables, lines = (), [f"no pipeline info: {error}"]
        except DeviceLost as error:
            return replace(outcome, status=Status.CRASH, message=f"{outcome.message}\n{error}".strip())
        finally:
            complaints = self._backend.take_complaints()  # they must not reach the next case
        if self.settings.pipeline_info == "all":
            lines += (listing for executable in executables for listing in executable.listings())
        if self.settings.pipeline_info:
            outcome = replace(outcome, log=(*outcome.log, *lines, *complaints))
        return replace(outcome, executables=executables)

    def close(self) -> None:
        self._backend.close()
