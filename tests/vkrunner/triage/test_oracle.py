from vkrunner.model.outcome import Status
from vkrunner.runner.protocol import Reply
from vkrunner.triage.reduce.oracle import failure_of

ABORTED = "the worker died of SIGABRT (Aborted)"


def symptom(status, message, log=""):
    return failure_of(None, Reply(status, message, 0, log)).symptom


def test_a_symptom_leaves_out_addresses_and_numbers():
    first = symptom(Status.CRASH, ABORTED, "LLVM ERROR: Cannot select: 0x7f51f426f000: v4i32 = t12\n")
    assert first == symptom(Status.CRASH, ABORTED, "LLVM ERROR: Cannot select: 0x55cab0e1d2a8: v4i32 = t7\n")
    assert symptom(Status.TIMEOUT, "no result after 60 s") == symptom(Status.TIMEOUT, "no result after 3.5 s")


def test_another_signal_or_assertion_is_another_symptom():
    symptoms = {
        symptom(Status.CRASH, ABORTED),
        symptom(Status.CRASH, ABORTED, "nir.c:12: Assertion `a' failed.\n"),
        symptom(Status.CRASH, ABORTED, "nir.c:12: Assertion `b' failed.\n"),
        symptom(Status.CRASH, "the worker died of SIGSEGV (Segmentation fault)"),
    }
    assert len(symptoms) == 4
