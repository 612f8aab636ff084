from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vkrunner.errors import Location, SetupError
from vkrunner.model.outcome import Status
from vkrunner.model.settings import DeviceInfo
from vkrunner.runner import expectations, lists
from vkrunner.runner.expectations import BaselineUpdate, Expectations, read_baseline
from vkrunner.runner.result import Result


@pytest.fixture
def file(tmp_path):
    def write(text, name="file.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return str(tmp_path / name)

    return write


@pytest.mark.parametrize(
    "row",
    [
        "Fail Fail ExpectedFail",
        "Fail Crash Crash",
        "Fail Timeout Timeout",
        "Fail Pass UnexpectedImprovement(Pass)",
        "Fail NotSupported UnexpectedImprovement(Skip)",
        "Crash Fail UnexpectedImprovement(Fail)",
        "Timeout Timeout ExpectedFail",
        "ExpectedFail Crash ExpectedFail",
        "ExpectedFail Timeout Timeout",
        "UnexpectedImprovement(Fail) Fail ExpectedFail",
        "UnexpectedPass Fail Fail",
        "Skip Pass Pass",
        "Flake Fail Fail",
        "Fail Error Fail",
        "Crash Error Fail",
        "ExpectedFail Error Fail",
        "Error Error ExpectedFail",
        "Error Fail Fail",
        "Error Pass UnexpectedImprovement(Pass)",
    ],
)
def test_a_status_against_the_baseline(file, row):
    listed, status, verdict = row.split()
    assert Expectations(read_baseline(file(f"a,{listed}"))).judge("a", Status(status)) == verdict


def test_a_broken_case_is_no_flake(file):
    flaky = Expectations(flakes=lists.Patterns([file("a")]))
    assert [flaky.judge("a", status) for status in (Status.CRASH, Status.ERROR)] == ["KnownFlake", "Fail"]


def test_regular_expressions_written_for_deqp_runner(file):
    patterns = lists.Patterns([file(r"^(?<width>u[[:digit:]_]+)\.[^[:upper:]]\z")])
    assert [bool(patterns.find(name)) for name in ("u3_2.x", "ud.x", "u8.X", "u8.xy")] == [
        True,
        False,
        False,
        False,
    ]


def test_files_as_people_save_them(file):
    text = '\ufeff# note\r\n\r\n a , Fail \r\n"b,c",Crash,1.5\r\n\t\r\n'
    assert read_baseline(file(text)) == {"a": "Fail", "b,c": "Crash"}
    file("c\r\nfile.txt\r\n", "more.txt")
    assert lists.read_caselists([file("\ufeffa \r\n\r\n# b\r\nmore.txt")]) == ["a", "c"]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_baseline, "a,Fail\na,Crash", "file.txt:2: a is listed twice"),
        (read_baseline, "\na", "file.txt:2: expected a name"),
        (read_baseline, "a,Fial", "file.txt:1: expected a name"),
        (read_baseline, ",Fail", "file.txt:1: expected a name"),
        (read_baseline, "a\0,\0", "not UTF-8"),
        (lambda path: lists.Patterns([path]), "a\n(", "file.txt:2: not a regular expression"),
    ],
)
def test_a_bad_line_is_named(file, read, text, message):
    with pytest.raises(SetupError, match=message):
        read(file(text))


def test_an_endless_list_is_refused(monkeypatch):
    monkeypatch.setattr(lists, "_MAX_CHARACTERS", 1 << 20)
    with pytest.raises(SetupError, match="/dev/zero: "):
        lists.read_lines("/dev/zero")


@given(st.text('ab ,"#;\\é', min_size=1).filter(lambda name: name == name.strip()))
def test_any_name_survives_a_csv_line(name):
    ((_, line),) = lists.meaningful("", [f"{lists.quoted(name)},Fail"])
    assert lists.fields(line, Location("")) == [name, "Fail"]


def update(path, status, labels=()):
    """Updates the baseline after the case `a` has ended so on a driver. Returns its new text."""
    expected = Expectations(read_baseline(path)).for_labels(labels)
    rewriter = BaselineUpdate(path)
    rewriter.add(Result("a", "", status, expected.judge("a", status)), expected, *labels)
    rewriter.write()
    return Path(path).read_text()


@pytest.mark.parametrize(
    ("before", "status", "after"),
    [
        ("a,Fail\n", Status.PASS, "a,Fail\nnew/a,Pass\n"),
        ("a,Fail\nnew/a,Crash\n", Status.PASS, "a,Fail\nnew/a,Pass\n"),
        ("old/a,Fail\nnew/a,Fail\n", Status.PASS, "old/a,Fail\n"),
        ("old/a,Fail\n", Status.CRASH, "old/a,Fail\nnew/a,Crash\n"),
    ],
)
def test_an_update_for_one_driver_changes_nothing_for_another(file, before, status, after):
    assert update(file(before), status, ["new"]) == after


@pytest.mark.parametrize("name", ["a", '"a"'])
def test_an_update_keeps_notes_and_the_mode(file, name):
    path = file(f'# why\n{name}, Fail,0.1,"bug 12, still open"\n')
    Path(path).chmod(0o664)
    assert update(path, Status.CRASH) == f'# why\n{name}, Crash,0.1,"bug 12, still open"\n'
    assert Path(path).stat().st_mode & 0o777 == 0o664


def test_a_regular_expression_that_never_ends_is_refused(file, monkeypatch):
    monkeypatch.setattr(lists, "_MATCH_SECONDS", 0.05)
    with pytest.raises(SetupError, match=r"file.txt:2: this regular expression takes too long"):
        lists.Patterns([file("a\n^(a+)+$\nb")]).match_all(["a" * 80 + "!"])


@pytest.mark.parametrize(
    ("driver", "info", "stem"),
    [
        ("llvmpipe", "Mesa 22.3.6 (LLVM 15.0.6)", "llvmpipe-22.3"),
        ("llvmpipe", "Mesa 22.3.1", "llvmpipe-22.3.1"),
        ("llvmpipe", "Mesa 22.30.1", None),
        ("SwiftShader driver", "", "swiftshader"),
    ],
)
def test_the_shipped_baseline_is_the_most_specific(tmp_path, monkeypatch, driver, info, stem):
    monkeypatch.setattr(expectations, "builtin_suite", lambda: str(tmp_path))
    (tmp_path / "baselines").mkdir()
    for name in ("llvmpipe-22.3", "llvmpipe-22.3.1", "swiftshader"):
        (tmp_path / "baselines" / f"{name}.csv").touch()
    found = expectations.shipped(DeviceInfo(0, "", "cpu", driver, info, "1.3", ()), ".csv")
    assert found == (stem and f"{tmp_path}/baselines/{stem}.csv")


def test_shipped_flakes_hold_only_for_the_versions_that_they_name(tmp_path, monkeypatch):
    monkeypatch.setattr(expectations, "builtin_suite", lambda: str(tmp_path))
    (tmp_path / "baselines").mkdir()
    for name in ("llvmpipe", "llvmpipe-26.2"):
        (tmp_path / "baselines" / f"{name}.flakes.txt").touch()
    devices = [
        DeviceInfo(0, "", "cpu", "llvmpipe", f"Mesa {version}", "1.3", ()) for version in ("26.2.3", "26.3.0")
    ]
    found = [expectations.shipped(device, ".flakes.txt") for device in devices]
    assert found == [f"{tmp_path}/baselines/llvmpipe-26.2.flakes.txt", None]
