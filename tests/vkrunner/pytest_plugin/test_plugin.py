import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

# As the entry point does, which a checkout that is not installed lacks.
PYTEST = [sys.executable, "-m", "pytest", "-p", "vkrunner.pytest_plugin", "-p", "xdist.plugin"]
ENVIRONMENT = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

SERVER = """
import execnet, socket, sys
from execnet.script import socketserver
socketserver.execmodel = execnet.gateway_base.get_execmodel("thread")
socketserver.startserver(socket.socket(fileno=int(sys.argv[1])))
"""


def run_pytest(suite, *arguments):
    command = [*PYTEST, f"--vkrunner-driver={suite.driver}", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | ENVIRONMENT, timeout=120)


def test_each_case_is_a_test(suite):
    text = "params: {want: [7, 8]}\n" + suite.cases["pass"].replace("equals: 7", 'equals: "${want}"')
    suite.write(a_slow="hang", g__store=text, exotic="unsupported", broken="error")
    done = run_pytest(suite, "--vkrunner", "suite", "--vkrunner-timeout=2", "--vkrunner-diagnosis-seconds=1")
    assert "3 failed, 1 passed, 1 skipped" in done.stdout
    assert "FAILED suite/g/store.yaml::store_8 - Fail" in done.stdout
    assert "Diagnosis (expectation): " in done.stdout
    assert "Timeout: no result after 2 s" in done.stdout
    assert run_pytest(suite, "--vkrunner", "suite/g/store.yaml::store_7").returncode == 0


def test_a_run_in_which_nothing_is_supported_is_no_success(suite):
    suite.write(exotic="unsupported")
    assert run_pytest(suite, "--vkrunner", "suite").returncode == pytest.ExitCode.NO_TESTS_COLLECTED


def test_python_tests_in_a_folder_named_vkrunner_do_not_count_as_cases(suite):
    suite.write(vkrunner__exotic="unsupported")
    Path("suite/vkrunner/test_theirs.py").write_text("def test(): pass")
    assert run_pytest(suite, "--vkrunner", "suite").returncode == pytest.ExitCode.NO_TESTS_COLLECTED


def test_other_projects_pay_nothing(suite):
    suite.write(good="pass")
    loaded = "sorted(name for name in sys.modules if name.startswith(('vkrunner', 'numpy')))"
    parts = ("constants", "exports", "pytest_plugin", "pytest_plugin.hooks")
    ours = ["vkrunner", *(f"vkrunner.{part}" for part in parts)]
    test = f"import sys\ndef test(): assert {loaded} == {ours}"
    Path("test_theirs.py").write_text(test)
    assert " 1 passed in" in run_pytest(suite).stdout


@pytest.mark.parametrize("has_checkout", [False, True])
def test_a_remote_worker_of_xdist_over_loopback(suite, has_checkout):
    suite.write(good="pass", bad="fail")
    cases = [f"{suite.folder}/suite", "--rsyncdir=suite"]
    if has_checkout:
        shutil.copytree("suite", "remote/suite")
        cases = ["-o", "testpaths=suite"]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-c", SERVER, str(listener.fileno())]
        server = subprocess.Popen(command, pass_fds=[listener.fileno()], env=os.environ | ENVIRONMENT)
        suite.started.append(server)
        remote = f"socket=127.0.0.1:{listener.getsockname()[1]}//chdir={suite.folder}/remote"
        done = run_pytest(suite, "--vkrunner", *cases, "-d", "--tx", remote)
    assert "1 failed, 1 passed" in done.stdout
    assert "remote/suite/bad.yaml:32" in done.stdout


def test_it_collects_what_the_command_does(suite):
    groups = ("build", "dist", "venv", "node_modules__deep", "x.egg", "__pycache__", "real")
    suite.write(**{f"{group.strip('_')}__a": "pass" for group in groups}, **{".hidden__a": "pass"})
    Path("suite/pycache").rename("suite/__pycache__")
    Path("suite/real/pyvenv.cfg").touch()
    Path("suite/real/test_theirs.py").write_text("def test(): pass")
    Path("suite/broken.yaml").symlink_to("nowhere.yaml")
    Path("suite/linked").symlink_to("build")
    collected = run_pytest(suite, "--vkrunner", "suite", "--collect-only", "-q").stdout
    files = [line.partition(".yaml::")[0] for line in collected.splitlines() if "::" in line]
    names = suite.command("list", "suite").stdout.split()
    assert sorted(file.removeprefix("suite/").replace("/", ".") for file in files) == names
    assert len(names) == 9
    assert "1 failed, 7 passed" in run_pytest(suite, "--vkrunner", "suite", "--ignore=suite/venv").stdout


def test_the_device_fixture_follows_the_options(suite, executor):
    suite.write(good="pass")
    test = "def test(vkrunner_device):\n    assert vkrunner_device.run('suite')\n"
    test += f"    assert vkrunner_device.info.name == {executor.device.name!r}\n"
    Path("test_theirs.py").write_text(test)
    assert " 1 passed in" in run_pytest(suite).stdout
    assert "there is no device '9'" in run_pytest(suite, "--vkrunner-device=9").stdout
