import os
import signal
from pathlib import Path

import numpy as np
import pytest

import vkrunner

SCALE = """#version 450
layout(local_size_x = 4) in;
layout(constant_id = 3) const int offset = 0;
layout(push_constant) uniform Push { float factor; };
layout(binding = 0) buffer Source { float source[]; };
layout(set = 1, binding = 2) buffer Target { float target[]; };
void main() { uint i = gl_GlobalInvocationID.x; target[i] = source[i] * factor + offset; }
"""


@pytest.fixture(scope="module")
def device(driver):
    with vkrunner.Device(driver) as made:
        yield made


def test_results_are_true_only_for_a_success(suite, device):
    suite.write(g__good="pass", g__bad="fail", exotic="unsupported")
    results = device.run("suite")
    assert [(each.name, each.status) for each in results] == [
        ("exotic", "NotSupported"),
        ("g.bad", "Fail"),
        ("g.good", "Pass"),
    ]
    assert not results
    assert [each.name for each in results.unexpected] == ["g.bad"]
    assert device.run(Path("suite/g/good.yaml"))
    assert not device.run("suite", case="exotic")
    Path("known.csv").write_text("g.bad,Fail\n")
    assert device.run("suite", baseline="known.csv")
    with pytest.raises(vkrunner.SetupError):
        device.run("suite", case="absent")


def test_dispatch_returns_arrays_like_the_ones_given(device):
    source = np.arange(8, dtype=np.float32).reshape(2, 4).T
    bind = {0: source, (1, 2): vkrunner.Output((4, 2), np.float32)}
    got = device.dispatch(glsl=SCALE, groups=2, bind=bind, push=np.float32(0.5), specialize={3: 10})
    np.testing.assert_array_equal(got[1, 2], source * 0.5 + 10, strict=True)
    np.testing.assert_array_equal(got[0], source, strict=True)
    got[0][:] = 0
    assert source.any()


def test_dispatch_of_a_kernel_takes_its_arguments(device):
    kernel = "kernel void add(global int *sums, int more) { sums[get_global_id(0)] += more; }"
    got = device.dispatch(opencl=kernel, block=3, args={"sums": np.int32([1, 2, 3]), "more": 40})
    assert got["sums"].tolist() == [41, 42, 43]


def test_dispatch_raises_where_a_case_would_not_pass(device):
    bind = {0: np.zeros(8, np.float32), (1, 2): vkrunner.Output(7, np.float32)}
    with pytest.raises(vkrunner.DriverError, match="past the end"):
        device.dispatch(glsl=SCALE, groups=2, bind=bind, push=np.float32(1))
    with pytest.raises(vkrunner.CaseError, match="<spirv>:2"):
        device.dispatch(spirv="\nOpNonsense")
    with pytest.raises(vkrunner.CaseError, match=r"test_api\.py:\d+: 0 takes a NumPy array"):
        device.dispatch(glsl=SCALE, bind={0: [1, 2]})
    with pytest.raises(TypeError, match="did you mean groups"):
        device.dispatch(glsl=SCALE, group=2)
    with pytest.raises(TypeError, match="push takes"):
        device.dispatch(glsl=SCALE, push=2)
    with pytest.raises(vkrunner.CaseError, match="given twice"):
        device.dispatch(glsl=SCALE, bind={0: bind[0], (0, 0): bind[1, 2]})


def test_a_result_is_true_only_if_it_is_as_expected(suite, device):
    suite.write(bad="fail", good="pass")
    assert [bool(result) for result in device.run("suite")] == [False, True]


def test_the_caller_outlives_a_hang_and_a_dead_worker(suite):
    suite.write(good="pass", slow="hang")
    others = set(suite.children(os.getpid()))
    with vkrunner.Device(suite.driver, jobs=1, timeout=2, diagnosis_seconds=0) as device:
        assert [each.status for each in device.run("suite/slow.yaml")] == ["Timeout"]
        assert device.run("suite/good.yaml")
        (worker,) = set(suite.children(os.getpid())) - others
        os.kill(worker, signal.SIGSEGV)
        suite.until(
            lambda: (
                not any(
                    map(suite.stat, (f"{worker}/task/{each}" for each in os.listdir(f"/proc/{worker}/task")))
                )
            )
        )
        assert device.run("suite/good.yaml")
    assert set(suite.children(os.getpid())) == others
