import os

import pytest

from vkrunner.casefiles.files import read_text
from vkrunner.errors import SetupError
from vkrunner.files import take_noted_inputs, write_output


def test_an_output_keeps_its_mode_and_its_link(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_output(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o640)


def test_a_write_that_fails_halfway_leaves_the_old_file(tmp_path):
    def pieces():
        yield "half"
        raise OSError(28, "No space left on device")

    (tmp_path / "out").write_text("old")
    with pytest.raises(SetupError, match="No space left"):
        write_output(tmp_path / "out", pieces())
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "old"}


@pytest.mark.parametrize("make_link", [os.link, os.symlink])
def test_an_input_is_never_the_output(tmp_path, make_link):
    source, link = tmp_path / "source", tmp_path / "link"
    source.write_text("mine")
    make_link(source, link)
    with pytest.raises(SetupError, match="an input of this command"):
        write_output(link, "new", inputs=[source])
    read_text(source)
    with pytest.raises(SetupError, match="an input of this command"):
        write_output(link, "new")
    assert str(source) in take_noted_inputs()
    assert source.read_text() == "mine"
