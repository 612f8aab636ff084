"""Device creation obeys Vulkan's rules between features."""

from contextlib import closing
from pathlib import Path

import pytest

from vkrunner.backends.vulkan import api
from vkrunner.backends.vulkan.device import create_device
from vkrunner.backends.vulkan.drivers import find_driver
from vkrunner.backends.vulkan.enabling import choose_enabled
from vkrunner.backends.vulkan.instance import Instance
from vkrunner.errors import NotSupported
from vkrunner.model.settings import Settings
from vkrunner.registry import lookup

RADV = next(Path("/usr/share/vulkan/icd.d").glob("radeon_icd*.json"), None)
MESH_RATE = "MeshShaderFeaturesEXT.primitiveFragmentShadingRateMeshShader"
PRIMITIVE_RATE = "FragmentShadingRateFeaturesKHR.primitiveFragmentShadingRate"


@pytest.fixture(params=["the driver under test", "RADV's null device"])
def create(request, driver, monkeypatch):
    """Creates a device for some requirements under the validation layer, and gives what is enabled."""
    icd = find_driver(driver)
    if request.param == "RADV's null device":
        if RADV is None:
            pytest.skip("RADV is not installed")
        icd = str(RADV)
        monkeypatch.setenv("RADV_FORCE_FAMILY", "navi21")
    with closing(Instance(Settings(icd, validation_layer=True))) as instance:

        def create(*names):
            physical = instance.choose(None)
            try:
                wanted = frozenset().union(*(physical.require([name]) for name in names))
            except NotSupported as error:
                pytest.skip(str(error))
            enabled = choose_enabled(physical, wanted)
            api.call("vkDestroyDevice", create_device(physical, enabled), None)
            assert instance.layer_errors == []
            return enabled.features

        yield create


def test_the_old_address_extension_replaces_the_core_feature(create):
    enabled = create("VK_EXT_buffer_device_address", "bufferDeviceAddress")
    assert "BufferDeviceAddressFeaturesEXT.bufferDeviceAddress" in enabled
    assert "Vulkan12Features.bufferDeviceAddress" not in enabled


@pytest.fixture
def choose(driver):
    """Chooses for the driver's device as if it had every feature, which no device here does."""
    with closing(Instance(Settings(find_driver(driver)))) as instance:
        physical = instance.choose(None)
        physical.extensions = frozenset(
            n for n, row in lookup.table("extensions").items() if not row["instance"]
        )
        physical.supported = {name: name for name in physical.extensions}
        for struct, row in lookup.table("features").items():
            source = min(row["from"]) if physical.versions.isdisjoint(row["from"]) else ""
            for member in row["members"]:
                physical.supported |= {member: source, f"{struct}.{member}": source}
        yield (
            lambda *names: (
                choose_enabled(physical, frozenset().union(*(physical.require([n]) for n in names))).features
            )
        )


def test_a_feature_comes_only_with_the_one_that_it_needs(choose):
    assert MESH_RATE not in choose("MeshShaderFeaturesEXT.meshShader")
    assert {MESH_RATE, PRIMITIVE_RATE} <= choose(MESH_RATE)


def test_of_two_features_in_conflict_the_needed_one_stays(choose):
    image = "ShadingRateImageFeaturesNV.shadingRateImage"
    assert choose(PRIMITIVE_RATE, "VK_NV_shading_rate_image") & {image, PRIMITIVE_RATE} == {PRIMITIVE_RATE}
    assert choose(image, "VK_KHR_fragment_shading_rate") & {image, PRIMITIVE_RATE} == {image}
    with pytest.raises(NotSupported, match="does not allow together"):
        choose(image, PRIMITIVE_RATE)


def test_robustness_is_enabled_only_on_request(create):
    assert "Features.robustBufferAccess" not in create()
    assert "Features.robustBufferAccess" in create("robustBufferAccess2")
