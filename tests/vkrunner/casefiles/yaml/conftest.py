import pytest

from vkrunner import casefiles


@pytest.fixture
def load(write_case):
    """Loads a YAML case, given as for `write_case`."""
    return lambda text, variant="", files=None: casefiles.load(write_case(text, files=files), variant)
