import os
from contextlib import closing

import hypothesis
import pytest

from vkrunner import casefiles
from vkrunner.backends.vulkan.drivers import find_driver
from vkrunner.errors import CaseError, NotSupported
from vkrunner.model.outcome import Outcome, Status
from vkrunner.model.settings import Settings

# Property tests try the same examples on every run, and none is timed.
hypothesis.settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def driver():
    """What to give `--driver`."""
    return os.environ.get("VKRUNNER_TEST_DRIVER", "lavapipe")


@pytest.fixture(scope="session")
def executor(driver):
    from vkrunner.execute import Executor

    with closing(Executor(Settings(icd=find_driver(driver)))) as made:
        yield made


@pytest.fixture(scope="session")
def reference():
    """An executor on the reference, whichever driver is under test."""
    from vkrunner.execute import Executor

    with closing(Executor(Settings("reference"))) as made:
        yield made


@pytest.fixture
def write_case(tmp_path):
    """Saves a case, given as text, and gives its path. `files` are written beside it."""

    def write(text, suffix=".yaml", files=None):
        for name, content in {f"case{suffix}": text, **(files or {})}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / f"case{suffix}"

    return write


@pytest.fixture
def run_text(executor, write_case):
    """Runs a case, given as for `write_case`, in this process."""

    def run(text, suffix=".yaml", files=None, executor=executor):
        try:
            return executor.run(casefiles.load(write_case(text, suffix, files)))
        except CaseError as error:
            return Outcome(Status.ERROR, str(error))
        except NotSupported as error:
            return Outcome(Status.NOT_SUPPORTED, str(error))

    return run
