import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from vkrunner.backends.vulkan.drivers import find_driver

INCLUDES_SEVEN = """\
shaders:
  main:
    glsl: |
      #version 450
      #extension GL_GOOGLE_include_directive : require
      #include "../headers/seven.h"
      layout(binding = 0) buffer Out { uint word; };
      void main() { word = SEVEN; }
buffers: {out: {type: u32, count: 1}}
steps:
  - dispatch: {groups: [1], bind: {0: out}}
  - expect: {of: out, equals: 7}
"""


class Watching:
    def __init__(self, suite, *arguments):
        self.suite = suite
        with open("log.txt", "w") as log:
            self.process = suite.start(
                "run", "suite", "--watch", "-j1", *arguments, stdout=log, stderr=subprocess.STDOUT
            )
        self._rounds = 0

    def next_round(self):
        """The status of each case that it ran."""
        self._rounds += 1
        self.suite.until(lambda: len(self._texts()) > self._rounds or self.process.poll() is not None)
        self.text = self._texts()[self._rounds - 1]
        return {name: status for status, name in re.findall(r"^(\w+) +([\w.]+)$", self.text, re.MULTILINE)}

    def _texts(self):
        return Path("log.txt").read_text().split("Ctrl-C ends it.")


def save(path, text):
    """As editors do."""
    Path("draft").write_text(text)
    Path("draft").rename(path)


def test_a_save_reruns_what_it_affects_on_the_same_worker(suite):
    suite.write(a="pass", b=INCLUDES_SEVEN)
    Path("headers").mkdir()
    save("headers/seven.h", "#define SEVEN 7u\n")
    watching = Watching(suite, "--driver", suite.driver)
    assert watching.next_round() == {"a": "Pass", "b": "Pass"}
    workers = suite.children(watching.process.pid)
    save("headers/seven.h", "#define SEVEN 8u\n")
    assert watching.next_round() == {"b": "Fail"}
    suite.write(a="params: {want: [7, 8]}\n" + suite.cases["pass"].replace("equals: 7", 'equals: "${want}"'))
    assert watching.next_round() == {"a_7": "Pass", "a_8": "Fail"}
    assert "Watching 3 cases, 2 failing" in watching.text
    suite.write(new__c="pass")
    assert watching.next_round() == {"new.c": "Pass"}
    assert suite.children(watching.process.pid) == workers
    watching.process.send_signal(signal.SIGINT)
    assert watching.process.wait(60) == 130


def test_a_save_ends_a_case_that_hangs_and_the_reports_stay_whole(suite):
    suite.write(a="pass", b="hang")
    watching = Watching(suite, "--driver", suite.driver, "-o", "suite/out")
    suite.stuck_worker(watching.process.pid)
    save("suite/b.yaml", suite.cases["fail"])  # In one step, or a second round could be stopped too.
    assert [watching.next_round(), watching.next_round()] == [{"a": "Pass"}, {"b": "Fail"}]
    assert suite.results(path="suite/out/results.jsonl") == {"a": "Pass", "b": "Fail"}


def test_a_rebuilt_driver_runs_everything_again(suite):
    original = Path(find_driver(suite.driver))
    icd = json.loads(original.read_text())
    library = original.parent / icd["ICD"]["library_path"]
    if not library.is_file():
        pytest.skip("the ICD file does not give its library's path")
    Path("build").mkdir()
    Path("build/libdriver.so").write_bytes(library.read_bytes())
    Path("icd.json").write_text(
        json.dumps(icd | {"ICD": icd["ICD"] | {"library_path": "build/libdriver.so"}})
    )
    suite.write(a="pass", b="pass")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LD_LIBRARY_PATH", str(library.parent), prepend=os.pathsep)
        watching = Watching(suite, "--driver", "icd.json")
    assert watching.next_round() == {"a": "Pass", "b": "Pass"}
    save("build/libdriver.so", "half linked")
    suite.until(lambda: "did not load" in Path("log.txt").read_text())
    Path("build/libdriver.so").write_bytes(library.read_bytes())
    assert watching.next_round() == {"a": "Pass", "b": "Pass"}
