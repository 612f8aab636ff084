"""What a driver is called in reports and baselines, where a case is `LABEL/NAME`."""

import os
import re
import zlib
from collections.abc import Sequence
from contextlib import suppress

from vkrunner.backends.vulkan.drivers import find_driver
from vkrunner.errors import SetupError
from vkrunner.model.settings import DeviceInfo

# How `DeviceInfo.driver` starts → the name that `--driver` has for it.
_USUAL_NAMES = {"llvmpipe": "lavapipe", "SwiftShader": "swiftshader"}


def _stem(driver: str) -> str:
    return os.path.basename(driver).partition(".")[0] or "driver"


def _marks(driver: str) -> list[str]:
    """What can tell an ICD file from another of the same name: a part of its path, or all of it."""
    path = os.path.abspath(driver)
    return [*re.findall(r"[\w+-][\w.+-]*", path), f"{zlib.crc32(os.fsencode(path)):08x}"]


def label_of(driver: str, drivers: Sequence[str]) -> str:
    """A driver's label among those of a run. It does not depend on their order.

    Two builds of lavapipe, /usr/share/lvp_icd.json and /opt/mesa/lvp_icd.json, are `lvp_icd-usr` and
    `lvp_icd-opt`.
    """
    namesakes = [other for other in drivers if other != driver and _stem(other) == _stem(driver)]
    if not namesakes:
        return _stem(driver)
    taken = {mark for other in namesakes for mark in _marks(other)}
    for mark in _marks(driver):
        if mark not in taken:
            return f"{_stem(driver)}-{mark}"
    raise SetupError(f"--driver names {driver} twice")


def labels_among(driver: str, drivers: Sequence[str]) -> list[str]:
    """The labels whose baseline lines hold for one of several drivers, its own first."""
    # Baselines of 0.1.0 number namesakes in the order of the command line.
    number = [other for other in drivers if _stem(other) == _stem(driver)].index(driver) + 1
    return [label_of(driver, drivers), _stem(driver) + (f"-{number}" if number > 1 else "")]


def labels_alone(driver: str | None, device: DeviceInfo) -> list[str]:
    """Every label that a lone driver may have had in a run on several, the most specific first."""
    name = usual_name(driver, device)
    if driver is None:
        return [name or device.driver.lower()]
    own = [*(f"{_stem(driver)}-{mark}" for mark in _marks(driver)), _stem(driver)]
    return [name, *own] if name and name != driver else own


def usual_name(driver: str | None, device: DeviceInfo) -> str | None:
    """The word that gives `--driver` this driver on any machine, if there is one."""
    if driver and find_driver(driver) != os.path.abspath(driver):
        return driver  # It is such a word already.
    for start, name in _USUAL_NAMES.items():
        with suppress(SetupError):
            if device.driver.startswith(start) and (not driver or find_driver(name) == find_driver(driver)):
                return name
    return None
