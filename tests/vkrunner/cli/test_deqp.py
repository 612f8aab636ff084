import re
from pathlib import Path
from xml.etree import ElementTree


def deqp(suite, *arguments):
    return suite.command("deqp", "suite", "--driver", suite.driver, "--deqp-log-filename=log.qpa", *arguments)


def printed(done):
    return re.findall(r"^Test case '(.*)'\.\.\n  (\S+) \(.*\)$", done.stdout, re.MULTILINE)


def logged():
    sections = re.findall(
        r"#beginTestCaseResult (\S+)\n(.*?)#endTestCaseResult", Path("log.qpa").read_text(), re.S
    )
    return {name: ElementTree.fromstring(xml) for name, xml in sections}


def test_a_case_list_as_deqp_runner_passes_it(suite):
    suite.write(g__a="pass", g__b="fail", g__c="error", g__d="unsupported", g__e="hang")
    Path("list.txt").write_text("g.d\ng.c\ng.b\ng.a\n")
    ignored = ["--deqp-log-flush=disable", "--deqp-surface-width", "256"]
    done = deqp(suite, *ignored, "--deqp-caselist-file=list.txt")
    expected = [("g.a", "Pass"), ("g.b", "Fail"), ("g.c", "InternalError"), ("g.d", "NotSupported")]
    assert (done.returncode, printed(done)) == (1, expected)
    assert [(name, xml.find("Result").get("StatusCode")) for name, xml in logged().items()] == expected
    assert "Passed:        1/4 (25.0%)" in done.stdout


def test_the_questions_that_come_before_a_run(suite):
    suite.write(a="pass")
    assert (
        deqp(suite, "--deqp-case=P.info.renderer,P.info.version,P.info.extensions,P.info.device").returncode
        == 0
    )
    texts = {name: [text.text for text in xml.iter("Text")] for name, xml in logged().items()}
    assert f"deviceName: {texts['P.info.renderer'][0]}" in texts["P.info.device"]
    assert texts["P.info.version"][0].startswith("Vulkan 1.")
    assert "VK_KHR_maintenance1" in texts["P.info.extensions"]


def test_a_trie_under_a_package_name(suite):
    suite.write(g__a="pass", g__b="fail", h="pass")
    done = deqp(suite, "--package", "dEQP-VK", "--deqp-caselist={dEQP-VK{g{a},h}}")
    assert (done.returncode, printed(done)) == (0, [("dEQP-VK.g.a", "Pass"), ("dEQP-VK.h", "Pass")])
    assert deqp(suite, "--deqp-runmode=stdout-caselist", "-n", "g.*").stdout == "TEST: g.a\nTEST: g.b\n"
    done = deqp(suite, "--deqp-case=h,absent")
    assert (done.returncode, "Missing" in done.stderr) == (1, True)


def test_an_answered_question_does_not_count_as_a_case_that_ran(suite):
    suite.write(exotic="unsupported")
    assert deqp(suite, "--deqp-case=exotic,P.info.renderer").returncode == 1
