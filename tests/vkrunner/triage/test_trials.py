import subprocess
import sys

# A job ends only once the file that it waits for is there, so the replies come in a set order.
SCRIPT = """
import os, sys, time
from typing import NamedTuple
from vkrunner.backends.vulkan.drivers import find_driver
from vkrunner.model.settings import Settings
from vkrunner.runner.pool import Pool
from vkrunner.triage.reduce.trials import Trials, first

class Job(NamedTuple):
    name: str
    waits_for: str = "."
    def perform(self, executor):
        while not os.path.exists(self.waits_for):
            time.sleep(0.01)
        return self.name

def trial(name, succeeds, waits_for="."):
    reply = yield Job(name, waits_for)
    open(name, "w").close()
    return reply.value if succeeds else None

def inner():
    return (yield from first([trial("a", False), trial("b", True, waits_for="c"), trial("c", True)]))

with Pool(Settings(find_driver(sys.argv[1])), 3, fork=True) as pool:
    trials = Trials(pool, 3)
    print(trials.finish(first([inner(), trial("dropped", True, waits_for="never")])))
    print(trials.finish(first([trial("d", False)])))
"""


def test_the_earliest_success_wins_and_later_trials_are_dropped(driver, tmp_path):
    command = [sys.executable, "-c", SCRIPT, driver]
    done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path, timeout=120)
    assert done.stdout.splitlines() == ["(0, (1, 'b'))", "None"]
