from pathlib import Path

import pytest

from tools.assembler_peer import find_peer


@pytest.fixture(scope="session")
def peer():
    """SPIRV-Tools' assembler and disassembler."""
    return find_peer() or pytest.skip("needs libSPIRV-Tools-shared 2026.2 or later")


@pytest.fixture(scope="session")
def on_reference(driver):
    """The reference reports the faults that a driver's module guards against."""
    return driver == "reference"


@pytest.fixture(scope="session")
def sample():
    """The assembly of a valid kernel."""
    return (Path(__file__).parent / "sample.spvasm").read_text("utf-8")
