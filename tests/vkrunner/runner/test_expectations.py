import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vkrunner.errors import Location, SetupError
from vkrunner.model.outcome import DeviceInfo, Status
from vkrunner.runner import expectations, lists
from vkrunner.runner.expectations import BaselineUpdate, Expectations, read_baseline
from vkrunner.runner.result import Result, Verdict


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
    assert Expectations(read_baseline(file(f"a,{listed}"))).judge("", "a", Status(status)) == verdict


def test_a_broken_case_is_no_flake(file):
    flaky = Expectations(flakes=lists.Patterns([file("a")]))
    assert [flaky.judge("", "a", status) for status in (Status.CRASH, Status.ERROR)] == ["KnownFlake", "Fail"]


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


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.text('ab ,"#;\\é', min_size=1).filter(lambda name: name == name.strip()))
def test_any_name_survives_a_csv_line(name):
    ((_, line),) = lists.meaningful("", [f"{lists.quoted(name)},Fail"])
    assert lists.fields(line, Location("")) == [name, "Fail"]


def test_one_driver_can_depart_from_a_shared_line(file):
    path = file("a,Fail\n")
    update = BaselineUpdate(path)
    update.add(Result("a", "", Status.PASS, Verdict.IMPROVED_TO_PASS, driver="new"))
    update.write()
    updated = Expectations(read_baseline(path))
    assert updated.judge("new", "a", Status.PASS) == "Pass"
    assert updated.judge("old", "a", Status.FAIL) == "ExpectedFail"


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
