import pytest

from vkrunner.errors import SetupError
from vkrunner.execute import Executor
from vkrunner.model.settings import Settings


@pytest.mark.parametrize("size", [1, 16, 128])
def test_a_device_is_named_by_its_subgroup_size(size):
    assert Executor(Settings("reference", f"subgroups of {size}")).device.subgroup_sizes == (size,)


def test_the_start_of_a_size_names_no_device():
    with pytest.raises(SetupError, match="there is no device"):
        Executor(Settings("reference", "subgroups of 12"))
