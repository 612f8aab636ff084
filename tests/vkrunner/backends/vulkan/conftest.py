from contextlib import closing
from functools import partial

import pytest

from vkrunner.backends.vulkan.drivers import find_driver
from vkrunner.execute import Executor
from vkrunner.model.settings import Settings


@pytest.fixture(scope="session", params=["direct", "staged"])
def watched(request, driver):
    """An executor under the validation layer, with memory as on a software device and as on a GPU."""
    settings = Settings(
        find_driver(driver),
        validation_layer=True,
        evidence=True,
        timestamps=True,
        staging=request.param == "staged",
    )
    with closing(Executor(settings)) as executor:
        yield executor


@pytest.fixture
def run(run_text, watched):
    return partial(run_text, executor=watched)
