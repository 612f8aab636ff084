import csv
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from vkrunner.errors import SetupError
from vkrunner.model.outcome import Status
from vkrunner.model.settings import DeviceInfo
from vkrunner.reports import journal
from vkrunner.reports.folder import ReportFolder
from vkrunner.runner.file_names import JOURNAL
from vkrunner.runner.result import Result, Verdict

MARKUP = '</script><img src=x onerror="document.title=1">&,\'"]]>'
DEVICE = DeviceInfo(0, "<b>gpu", "cpu", "driver", "1.0", "1.3", ())


@pytest.fixture
def folder(tmp_path):
    results = [Result(MARKUP, "p", Status.FAIL, Verdict.FAIL, f"{MARKUP}\x1b\0\udcff\nmore", 0.5)]
    lines = [journal.header("run", 1, None, "", DEVICE), *results]
    (tmp_path / JOURNAL).write_text("".join(map(journal.line_of, lines)))
    with ReportFolder(str(tmp_path)) as reports:
        reports.clear(inputs=())
        reports.write_reports()
    return tmp_path


def test_text_stays_text(folder):
    case = ElementTree.parse(folder / "junit.xml").find(".//testcase")
    assert (case.get("name"), case.find("failure").text) == (MARKUP, f"{MARKUP}\ufffd\ufffd\ufffd\nmore")
    assert list(csv.reader((folder / "results.csv").read_text().splitlines())) == [
        [MARKUP, "Fail", "0.500000"]
    ]
    data = re.search(r'application/json">(.*?)</script>', (folder / "index.html").read_text())[1]
    assert json.loads(data)[1][1] == MARKUP


def test_a_later_format_is_refused_and_later_keys_are_not(folder):
    path = folder / JOURNAL
    path.write_text(path.read_text().replace("{", '{"later": 1, ') + '{"another kind": 1}\n')
    assert journal.read(str(path)).tally().done == 1
    path.write_text(path.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(SetupError, match=":1: format 2"):
        journal.read(str(path))


def test_a_merged_failure_keeps_the_files_that_it_needs_and_gains_none_by_a_link(suite):
    suite.write(broken="include: parts/base.inc.yaml\n", **{"parts__base.inc": "error"})
    suite.run("-o", "part")
    Path("part/failures/broken/linked").symlink_to(suite.folder / "suite")
    assert suite.command("merge", "part", "-o", "all").returncode == 1
    assert not Path("all/failures/broken/linked").exists()
    repeated = subprocess.run("all/failures/broken/repeat.sh", capture_output=True, text=True)
    assert "OpAtomicExchang" in repeated.stdout


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_shows_a_failure_in_a_browser(suite):
    image = "images: {picture: {format: R8G8B8A8_UNORM, size: [4, 4], init: 0}}\nbuffers:"
    text = suite.cases["fail"].replace("buffers:", image) + "  - expect: {of: picture, equals: x / 3}\n"
    suite.write(group__bad=f"description: {json.dumps(MARKUP)}\n{text}", group__good="pass")
    suite.run("-o", "out")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    flags += " disable-component-update dump-dom" + " no-sandbox" * (os.geteuid() == 0)
    command = [
        "chromium",
        *(f"--{flag}" for flag in flags.split()),
        f"--user-data-dir={suite.folder}/profile",
    ]
    page = (suite.folder / "out/index.html").as_uri()
    dom = subprocess.run([*command, page], capture_output=True, text=True, timeout=120).stdout
    shown = dom.partition("<script")[0]
    assert "1 of 2 results is unexpected" in shown
    assert shown.count("8 (0x00000008)") == 1
    assert "OpAtomicExchange" in shown
    assert re.findall(r'<img[^>]*src="data:image/png[^>]*alt="(\w+)"', shown) == [
        "expected",
        "actual",
        "difference",
    ]
    assert "&lt;img src=x" in shown
