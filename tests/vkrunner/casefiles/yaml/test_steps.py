"""The keys of dispatches and draws, through a real driver."""

from pathlib import Path

import pytest

from vkrunner.model.outcome import Status
from vkrunner.model.pipelines import Binding, Constant, LocalMemory


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("values", "abs: 0.01", "abs: 0, at_most: 0"),
        ("bindings", "{0: 3}", "{0: 4}"),
        ("pointers", "+ 4", "+ 0"),
        ("draws", "instances: 2", "instances: 1"),
    ],
)
def test_cases_pass_and_their_mutants_fail(run_text, name, right, wrong):
    text = (Path(__file__).parent / f"samples/{name}.yaml").read_text()
    outcome = run_text(text)
    if outcome.status == Status.NOT_SUPPORTED:
        pytest.skip(outcome.message)
    assert outcome.status == Status.PASS, outcome.message
    assert run_text(text.replace(right, wrong)).status == Status.FAIL


def test_kernel_arguments(load):
    case = load("""
shaders: {main: {opencl: ""}}
buffers: {out: {type: u32, count: 1}}
steps:
  - dispatch: {groups: [2, 2], args: [out, -1.5, [1, 2], {local: 64}, {type: u16, values: [1, 2]}, inf]}
  - dispatch: {groups: [2], args: {target: out, 1: 2**40}}
  - expect: {of: out, equals: 0}
""")
    listed, named = (step.pipeline for step in case.steps[:2])
    assert list(listed.arguments.values()) == [
        (Binding("out"),),
        Constant((-1.5,)),
        Constant((1, 2)),
        LocalMemory(64),
        Constant(b"\1\0\2\0"),
        Constant((float("inf"),)),
    ]
    assert named.arguments == {"target": (Binding("out"),), 1: Constant((2**40,))}
    assert (listed.work_dim, named.work_dim) == (2, 1)
