"""The supervisor, with jobs that misbehave as drivers do. Each worker still opens a real device."""

import subprocess
import sys

SCRIPT = """
import ctypes, os, sys
from typing import NamedTuple
from vkrunner.model.outcome import Outcome, Status
from vkrunner.model.settings import Settings
from vkrunner.runner.pool import Pool
from vkrunner.backends.vulkan.drivers import find_driver

leaked = []

class Job(NamedTuple):
    act: str
    def perform(self, executor):
        ctypes.CDLL(None).printf(self.act.encode())
        if self.act == "leak":
            leaked.append(b"x" * (200 << 20))
        if self.act == "abort":
            os.abort()
        if self.act == "raise":
            raise KeyError("two\\nlines")
        return Outcome(Status.CRASH if self.act == "lose" else Status.PASS, str(os.getpid()))

with Pool(Settings(find_driver(sys.argv[1])), 1, fork=True) as pool:
    pool.queue.extend(map(Job, sys.argv[2:]))
    while pool.busy:
        for job, reply in pool.step():
            print(job.act, reply.status, reply.log, reply.message, sep="|")
"""


def test_a_worker_is_replaced_when_it_cannot_be_trusted(driver, tmp_path):
    acts = ["a", "leak", "last", "b", "lose", "c", "abort", "d", "raise", "e", "f", "g"]
    command = [sys.executable, "-c", SCRIPT, driver, *acts]
    done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path)
    rows = {act: rest for act, *rest in (line.split("|") for line in done.stdout.splitlines())}
    assert list(rows) == acts
    assert all(log.endswith(act) for act, (_, log, _) in rows.items())
    statuses = {act: status for act, (status, _, _) in rows.items() if status != "Pass"}
    assert statuses == {"lose": "Crash", "abort": "Crash", "raise": "Error"}
    assert "SIGABRT" in rows["abort"][2]
    assert rows["raise"][2].startswith("internal error")
    workers = {act: message for act, (_, _, message) in rows.items()}
    assert len({workers[act] for act in "abcde"}) == 5
    assert (workers["last"], workers["f"], workers["g"]) == (workers["a"], workers["e"], workers["e"])
