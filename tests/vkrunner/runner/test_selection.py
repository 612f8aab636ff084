import pytest

from vkrunner.runner.discovery import Entry
from vkrunner.runner.selection import Shard, literal, select

FOUND = [Entry(name, "") for name in ("a.b.c", "a.b.d", "a.bc", "x[1]", "x1")]


@pytest.mark.parametrize(
    ("options", "names", "missing"),
    [
        ({"cases": ["a.b"]}, "a.b.c a.b.d", []),
        ({"cases": ["a.b*"], "exclude": ["*.d"]}, "a.b.c a.bc", []),
        ({"exclude": ["a"]}, "x[1] x1", []),
        ({"cases": [literal("x[1]")]}, "x[1]", []),
        ({"cases": ["x1", "x2"]}, "x1", ["x2"]),
        ({"caselist": ["a.bc", "x1", "a.gone", "y"], "cases": ["a"]}, "a.bc", ["a.gone"]),
        ({"caselist": ["x[1]", "y[1]", "x?"]}, "x[1] x1", ["y[1]"]),
        ({"caselist": []}, "", []),
    ],
)
def test_select(options, names, missing):
    selection = select(FOUND, **options)
    assert ([entry.name for entry in selection.entries], selection.missing) == (names.split(), missing)


@pytest.mark.parametrize("total", [1, 2, 3, 8])
def test_shards_are_disjoint_complete_and_even(total):
    names = [f"group.case_{number}" for number in range(2000)]
    parts = [list(filter(Shard(number, total).holds, names)) for number in range(1, total + 1)]
    assert sorted(name for part in parts for name in part) == sorted(names)
    assert min(map(len, parts)) > 0.8 * len(names) / total


def test_a_name_keeps_its_shard_in_every_release():
    # The CRC-32 of these digits is the well-known 0xcbf43926, which is 0.797 of the range.
    assert Shard(8, 10).holds("123456789")
