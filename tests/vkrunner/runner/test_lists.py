import pytest

from vkrunner.errors import Location
from vkrunner.runner.lists import fields, quoted


@pytest.mark.parametrize("name", ["plain", "a,b", '="x"', "+1", "-a", "@sum", "'=a", "'quote", "#hash"])
def test_a_name_reads_back_and_is_never_a_formula(name):
    written = quoted(name)
    assert written.lstrip('"')[0] not in "=+-@"
    assert fields(f"{written},Fail", Location("test")) == [name, "Fail"]
