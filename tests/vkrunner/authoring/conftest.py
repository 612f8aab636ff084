from pathlib import Path

import pytest

from vkrunner.authoring.bless import bless


@pytest.fixture
def blessed(executor):
    """Blesses a file, and gives its new text."""

    def run(path):
        for name, data in bless(path, "", None, executor, 60).files.items():
            Path(name).write_bytes(data)
        return path.read_bytes().decode()

    return run
