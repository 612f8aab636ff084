import json
from contextlib import closing

import pytest

from vkrunner.backends.vulkan.drivers import find_driver, version_of
from vkrunner.errors import SetupError
from vkrunner.execute import Executor, list_devices
from vkrunner.model.settings import Settings


def test_an_unknown_driver_is_named():
    with pytest.raises(SetupError, match=r"'lavapip' is not lavapipe, swiftshader.* or an ICD file"):
        find_driver("lavapip")


def test_an_icd_whose_library_is_missing_says_what_to_install(tmp_path):
    icd = tmp_path / "icd.json"
    icd.write_text(
        json.dumps(
            {"file_format_version": "1.0.0", "ICD": {"library_path": "/no.so", "api_version": "1.3.0"}}
        )
    )
    with pytest.raises(SetupError, match=r"icd.json did not load.*install"):
        Executor(Settings(str(icd)))


def test_a_device_is_chosen_by_index_or_name(driver):
    icd = find_driver(driver)
    first = list_devices(Settings(icd))[0]
    for wanted in ("0", first.name[:6].upper()):
        executor = Executor(Settings(icd, wanted))
        assert executor.device == first
        executor.close()
    with pytest.raises(SetupError, match="there is no device '7', only 0"):
        Executor(Settings(icd, "7"))


def test_the_newest_of_several_lavapipes_is_the_default():
    devices = list_devices(Settings())
    if {device.driver for device in devices} != {"llvmpipe"}:
        pytest.skip("the loader has another driver")
    (named,) = list_devices(Settings(find_driver("lavapipe")))
    with closing(Executor(Settings())) as executor:
        assert version_of(executor.device) == max(map(version_of, [named, *devices]))
