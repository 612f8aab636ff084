import pytest

from vkrunner import casefiles
from vkrunner.errors import CaseError

CASE = """\
structs:
  World: {count: u32, items: "vec2[]"}
buffers:
  world: {type: World, count: 4, init: {count: 4, items: 0}}
steps:
  - expect: {of: "world.items[1]", equals: 0}
"""


def test_an_index_into_a_runtime_array_says_what_to_write(write_case):
    with pytest.raises(CaseError, match="name all of 'items', and pick values with `at` and `count`"):
        casefiles.load(write_case(CASE))
