import os
from pathlib import Path

import pytest

from vkrunner.errors import SetupError
from vkrunner.runner.discovery import discover


@pytest.fixture
def names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def find(files, *paths):
        for file in files.split(" "):
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            Path(file).touch()
        return [entry.name for entry in discover(paths)]

    return find


def test_folders_are_groups(names):
    files = "s/b/c.yaml s/a.AMBER s/b/d.shader_test s/notes.txt s/.hidden/e.yaml s/.#a.yaml"
    assert names(files, "s/") == ["a", "b.c", "b.d"]


def test_files_are_named_from_their_common_folder(names):
    assert names("s/x/a.yaml", "s/x/a.yaml") == ["a"]
    assert names("s/y/a.yaml", "s/x/a.yaml", os.path.abspath("s/y/a.yaml")) == ["x.a", "y.a"]


def test_a_file_given_twice_is_one_case(names):
    assert names("s/x/a.yaml", "s", "s/x/a.yaml", "./s/x") == ["x.a"]


def test_names_that_differ_only_by_suffix_keep_it(names):
    assert names("s/a.yaml s/a.amber s/b.yaml", "s") == ["a.amber", "a.yaml", "b"]


def test_two_files_with_one_name_are_both_named(names):
    with pytest.raises(SetupError, match=r"a\.b: (?=.*s/a/b\.yaml)(?=.*s/a\.b\.yaml)"):
        names("s/a/b.yaml s/a.b.yaml", "s")


def test_links_are_followed_but_not_in_circles(names):
    names("s/a.yaml other/b.yaml", "s")
    os.symlink("../other", "s/linked")
    os.symlink("../s", "other/back")
    os.symlink("nowhere", "s/broken.yaml")
    assert names("s/a.yaml", "s") == ["a", "broken", "linked.b"]


def test_a_name_is_one_printable_line(names):
    os.mkdir("s")
    Path("s/z .yaml").touch()
    assert names("s/a\nb.yaml s/\udcff.yaml", "s") == ["\\udcff", "a\\nb", "z\\x20"]


def test_a_maze_of_folders_is_refused(tmp_path):
    for number in range(12):
        (tmp_path / f"maze/{number}").mkdir(parents=True)
        for other in range(12):
            (tmp_path / f"maze/{number}/to{other}").symlink_to(f"../{other}")
    with pytest.raises(SetupError, match="links reach this folder"):
        discover([str(tmp_path / "maze")])
    (tmp_path / ("deep" + "/d" * 101)).mkdir(parents=True)
    with pytest.raises(SetupError, match="nest at most"):
        discover([str(tmp_path / "deep")])
