"""What `--bless` writes, what it leaves alone, and what it refuses."""

import numpy as np
import pytest

from vkrunner import casefiles
from vkrunner.authoring.bless import bless
from vkrunner.errors import CaseError

CASE = """\
# A comment at the top.
steps:
    -   dispatch: {groups: [1], bind: {0: src, 1: out}}   # the work
STEPS
# A comment after the steps.
shaders:
  main:
    glsl: |
      #version 450
      #extension GL_KHR_shader_subgroup_basic : enable
      layout(local_size_x = 4) in;
      layout(binding = 0) buffer In { uint src[]; };
      layout(binding = 1) buffer Out { uint dst[]; };
      void main() { uint n = gl_LocalInvocationIndex; BODY }
buffers:
  src: {type: u32, init: [5, 1, 7, 2]}
  out: {type: u32, count: 4}"""

MARK = "  # blessed by the reference"


def case(steps="", body="dst[n] = src[n] + 1;"):
    return CASE.replace("STEPS\n", steps).replace("BODY", body)


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_only_the_new_lines_differ_and_a_second_bless_changes_nothing(write_case, blessed, start, newline):
    path = write_case(start + case().replace("\n", newline))
    expected = case(f"    - expect: {{of: out, equals: [6, 2, 8, 3]}}{MARK}\n")
    assert blessed(path) == blessed(path) == start + expected.replace("\n", newline)


def test_steps_at_the_very_end_of_a_file_with_no_last_newline(write_case, blessed):
    steps, _, rest = case().partition("# A comment after")
    text = blessed(write_case(f"#{rest}\n{steps.rstrip()}"))
    assert text.endswith(f"# the work\n    - expect: {{of: out, equals: [6, 2, 8, 3]}}{MARK}\n")


def test_blessed_steps_follow_an_edit_even_if_they_no_longer_fit(write_case, blessed):
    text = blessed(write_case(case())).replace("count: 4", "count: 6").replace("+ 1;", "+ 2;")
    assert blessed(write_case(text)).count("expect") == 1
    assert "count: 4, equals: [7, 3, 9, 4]" in blessed(write_case(text))


def test_the_users_expectation_stays_if_it_holds(write_case, blessed):
    text = case("    - expect: {of: out, equals: src + 1}\n")
    assert blessed(write_case(text)) == text


def test_a_wrong_or_empty_expectation_is_rewritten_in_place_and_keeps_its_comments(write_case, blessed):
    steps = """\
    - expect:  # first
        of: out
        # second
        equals: "0"  # third
    - copy: {from: out, to: src}
    - dispatch: {groups: [1], bind: {0: src, 1: out}}
    - expect: {of: out}
    - expect: {of: src, equals: [6, 2, 8, 3]}
"""
    expected = f"""\
    # first
    # second
    # third
    - expect: {{of: out, equals: [6, 2, 8, 3]}}{MARK}
    - copy: {{from: out, to: src}}
    - dispatch: {{groups: [1], bind: {{0: src, 1: out}}}}
    - expect: {{of: out, equals: [7, 3, 9, 4]}}{MARK}
    - expect: {{of: src, equals: [6, 2, 8, 3]}}
"""
    assert blessed(write_case(case(steps))) == case(expected)


@pytest.mark.parametrize(
    "body",
    [
        "if (n == 1) dst[0] = gl_SubgroupSize; if (n == 2) dst[1] = 42;",
        "uint ticket = atomicAdd(src[0], 1); if (n == 1) dst[0] = ticket; if (n == 2) dst[1] = 42;",
    ],
    ids=["subgroup", "atomic"],
)
def test_the_drivers_choices_are_left_out(write_case, blessed, body):
    assert "{of: out, at: 1, count: 1, equals: 42}" in blessed(write_case(case(body=body)))


@pytest.mark.parametrize("batch_bytes", [0, 1 << 20])
def test_each_check_has_the_values_and_tolerances_of_its_own_moment(
    write_case, blessed, monkeypatch, batch_bytes
):
    monkeypatch.setattr("vkrunner.authoring.truth._BATCH_BYTES", batch_bytes)
    text = (
        """shaders:
  main:
    glsl: |
      #version 450
      layout(binding = 0) buffer B { float x[]; };
      void main() { x[1] = x[0]; x[0] = x[0] < 10 ? x[0] * 2 : exp(x[0] / 16); }
buffers:
  x: {type: f32, init: [4, 0]}
steps:
"""
        + 3 * "  - dispatch: {groups: 1, bind: {0: x}}\n  - expect: {of: x}\n"
    )
    first, second, third = blessed(write_case(text)).split("- expect:")[1:]
    assert "{of: x, equals: [8.0, 4.0]}" in first
    assert "{of: x, equals: [16.0, 8.0]}" in second
    assert "[2.71828" in third and "ulp" in third


@pytest.mark.parametrize(("body", "is_noted"), [("src[n] = src[n] | 0;", True), ("src[n] += 1;", False)])
def test_expectations_that_need_no_shader_are_noted(write_case, executor, body, is_noted):
    path = write_case(case(body=f"{body} dst[n] = gl_SubgroupSize;"))
    assert ("would pass without" in bless(path, "", None, executor, 60).summary) == is_noted


def test_large_results_go_to_a_file_that_is_nobody_elses(write_case, blessed, executor, tmp_path):
    text = case(body="for (uint k = n; k < 2000; k += 4) dst[k] = k * k;").replace("count: 4", "count: 2000")
    path = write_case(text, files={"case.out.expected.npy": b"precious"})
    assert "{file: case.out.expected.2.npy}" in blessed(path) == blessed(path)
    assert (tmp_path / "case.out.expected.npy").read_bytes() == b"precious"
    assert np.array_equal(np.load(tmp_path / "case.out.expected.2.npy"), np.arange(2000) ** 2)
    assert executor.run(casefiles.load(path)).status == "Pass"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (case(body="dst[0] = n;"), "the case is undefined"),
        (case(body="dst[n] = gl_SubgroupSize + src[0];"), "nothing to expect"),
        (case("    - expect: {of: out, same_as: src}\n"), "no values to bless"),
        (case("    - repeat: {count: 2, steps: [{expect: {of: out, equals: 0}}]}\n"), "repeat"),
        (case("    - repeat: {count: 2, steps: [{expect: {of: out}}]}\n"), "within a repeat"),
        (case("    - expect: {of: out, equals: &v 0}\n    - write: {to: src, values: *v}\n"), "anchor"),
        (
            case(
                "    - &c {expect: {of: out, equals: src + 1}}\n    - write: {to: out, values: 0}\n    - *c\n"
            ),
            "anchor",
        ),
        (case().replace("    -   dispatch", "    [{dispatch").replace("out}}  ", "out}}}]"), "dash"),
        (case("\t- expect: {of: out}\n"), "not YAML"),
        (case("    -\n"), "a step has one key"),
        ("", "empty"),
    ],
    ids=[
        "race",
        "all chosen",
        "same_as",
        "repeat",
        "empty in repeat",
        "anchor",
        "alias",
        "flow",
        "tab",
        "empty step",
        "empty",
    ],
)
def test_refusals_say_why_and_change_nothing(write_case, blessed, text, reason):
    path = write_case(text)
    with pytest.raises(CaseError, match=reason):
        blessed(path)
    assert path.read_text() == text
