import pytest

from vkrunner import scripts


@pytest.fixture
def load(tmp_path):
    """Loads a case given as text; `files` are written beside it."""

    def load(text, variant="", files=None):
        for name, content in {"case.yaml": text, **(files or {})}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return scripts.load(tmp_path / "case.yaml", variant)

    return load
