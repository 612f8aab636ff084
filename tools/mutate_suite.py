"""Swaps each instruction under test for a sibling, and reports the share of mutants that fail their case.

    python tools/mutate_suite.py --driver lavapipe             # one seeded sibling for each instruction
    python tools/mutate_suite.py --all --case '*.integer.*'    # every sibling; -v lists the survivors

Only cases that pass and have SPIR-V assembly take part, and only valid mutants count. A mutant that computes
the same as the original on all defined input counts as a survivor like any other. One that crashes or hangs
says nothing about the case's checks, and is left out.
"""

import argparse
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

import spvasm
from tools.mutations import Mutation, mutations
from vkrunner.backends.vulkan.drivers import find_driver
from vkrunner.errors import SetupError
from vkrunner.execute import Executor
from vkrunner.model.outcome import Outcome, Status
from vkrunner.model.settings import Settings
from vkrunner.runner.discovery import Entry, discover
from vkrunner.runner.jobs import Reading, RunCase
from vkrunner.runner.pool import Pool
from vkrunner.runner.protocol import Job, Reply

_INVALID = (Status.ERROR, Status.NOT_SUPPORTED)
_COLUMNS = ("cases", "with mutants", "mutants", "caught")
_TIMEOUT = 4


class RunMutant(NamedTuple):
    """Runs the first of some mutations that is valid."""

    entry: Entry
    shader: int
    candidates: list[Mutation]

    def perform(self, executor: Executor) -> Outcome:
        case = Reading().load(self.entry)
        shader = case.shaders[self.shader]
        original = str(shader.source)
        for mutation in self.candidates:
            try:
                mutant = mutation.apply(original)
            except spvasm.Error:  # the sibling takes other operands
                continue
            object.__setattr__(shader, "source", mutant)  # in place, because the steps refer to this object
            status = executor.run(case).status
            if status not in _INVALID:
                return Outcome(status, mutation.describe(original))
        return Outcome(Status.NOT_SUPPORTED)


def mutants(entry: Entry, every: bool, seed: int) -> Iterator[RunMutant]:
    chance = random.Random(f"{seed} {entry.name}")
    for number, shader in enumerate(Reading().load(entry).shaders):
        if shader.language == "spirv" and isinstance(shader.source, str):
            for candidates in mutations(shader.source):
                chance.shuffle(candidates)
                for some in [[each] for each in candidates] if every else [candidates]:
                    yield RunMutant(entry, number, some)


def perform(pool: Pool, jobs: Iterable[Job]) -> Iterator[tuple[Job, Reply]]:
    pool.queue.extend(jobs)
    while pool.busy:
        yield from pool.step()


def group(entry: Entry) -> str:
    return entry.name.rpartition(".")[0].removeprefix("spirv_assembly.instruction.")


def measure(pool: Pool, entries: list[Entry], args: argparse.Namespace) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    jobs: list[RunMutant] = []
    for job, reply in perform(pool, (RunCase(entry, Reading()) for entry in entries)):
        if isinstance(job, RunCase) and reply.status == Status.PASS:
            counts[group(job.entry)]["cases"] += 1
            jobs += mutants(job.entry, args.all, args.seed)
    mutated = set()
    for job, reply in perform(pool, jobs):
        if not isinstance(job, RunMutant) or reply.status in _INVALID:
            continue
        if args.verbose and reply.status != Status.FAIL:
            what = "survives" if reply.status == Status.PASS else reply.status.value
            print(f"{what}: {job.entry.name}: {reply.message}", flush=True)
        if reply.status in (Status.PASS, Status.FAIL):
            mutated.add(job.entry)
            counts[group(job.entry)].update(mutants=1, caught=int(reply.status == Status.FAIL))
    for entry in mutated:
        counts[group(entry)]["with mutants"] += 1
    return counts


def share(counts: Counter[str]) -> float:
    return 100 * counts["caught"] / counts["mutants"] if counts["mutants"] else 0


def report(rows: dict[str, Counter[str]]) -> None:
    width = max(map(len, rows))
    print(" " * width + "".join(f"{column:>14}" for column in _COLUMNS))
    for name, counts in rows.items():
        numbers = "".join(f"{counts[column]:>14}" for column in _COLUMNS)
        print(f"{name:{width}}{numbers}" + (f"{share(counts):8.1f}%" if counts["mutants"] else ""))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="*", help="default: the built-in suite")
    parser.add_argument("--case", action="append", metavar="GLOB")
    parser.add_argument("--driver", default="lavapipe")
    parser.add_argument("--all", action="store_true", help="try every sibling")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--least", type=float, default=95, help="the percentage below which to exit with 1")
    parser.add_argument("-v", "--verbose", action="store_true", help="list survivors, crashes and timeouts")
    args = parser.parse_args()
    try:
        entries = [e for e in discover(args.paths) if any(fnmatchcase(e.name, g) for g in args.case or "*")]
        with Pool(Settings(find_driver(args.driver)), timeout=_TIMEOUT, fork=True) as pool:
            counts = measure(pool, entries, args)
    except SetupError as error:
        parser.error(str(error))
    total = sum(counts.values(), Counter[str]())
    report({**dict(sorted(counts.items())), "total": total})
    return 0 if share(total) >= args.least else 1


if __name__ == "__main__":
    sys.exit(main())
