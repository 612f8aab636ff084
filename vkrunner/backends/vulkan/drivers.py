"""Finds a driver's ICD file, without loading it."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from vkrunner.backends.table import NAMED_BACKENDS
from vkrunner.errors import SetupError
from vkrunner.model.settings import DeviceInfo

_BROWSERS = (
    "/usr/lib/chromium",
    "/usr/lib/chromium-browser",
    "/usr/lib64/chromium-browser",
    "/usr/lib64/chromium",
    "/opt/google/chrome",
    "/opt/google/chrome-beta",
    "/opt/google/chrome-unstable",
    "/opt/microsoft/msedge",
    "/snap/chromium/current/usr/lib/chromium-browser",
)


def _icd_folders() -> Iterator[Path]:
    """This Python's environment first, since its loader and libraries are the ones in use."""
    shares = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
    for share in (f"{sys.prefix}/share", f"{sys.base_prefix}/share", *shares.split(":"), "/etc"):
        yield Path(share, "vulkan/icd.d")


def environment_drivers() -> list[str]:
    """The ICD files of this Python's environment, if the loader does not look there by itself."""
    own, _, *searched = _icd_folders()
    return [] if own in searched else sorted(map(str, own.glob("*.json")))


def version_of(device: DeviceInfo) -> tuple[int, ...]:
    """(22, 3, 6) for `Mesa 22.3.6 (LLVM 15.0.6)`. It is empty if the driver gives none."""
    version = re.search(r"\d+(\.\d+)+", device.driver_info)
    return tuple(map(int, version[0].split("."))) if version else ()


def _lavapipe() -> Iterator[Path]:
    for folder in _icd_folders():
        yield folder / f"lvp_icd.{os.uname().machine}.json"
        yield folder / "lvp_icd.json"


def _swiftshader() -> Iterator[Path]:
    import shutil

    programs = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome", "chrome")))
    for folder in (*_icd_folders(), *map(Path, _BROWSERS), *(Path(p).resolve().parent for p in programs)):
        yield folder / "vk_swiftshader_icd.json"


_NAMED = {
    "lavapipe": (_lavapipe, "mesa-vulkan-drivers (apt) or mesa-lavapipe (conda-forge)"),
    "swiftshader": (_swiftshader, "Chromium or Chrome, which ship it (apt: chromium-common)"),
}


def find_driver(name: str) -> str:
    """The value of `Settings.icd`: the path of an ICD file, or the name of a backend that needs none."""
    if name in NAMED_BACKENDS:
        return name
    if name in _NAMED:
        candidates, package = _NAMED[name]
        found = next((path for path in candidates() if path.is_file()), None)
        if found is None:
            raise SetupError(f"{name} was not found: install {package}")
        return str(found)
    if not Path(name).is_file():
        names = ", ".join([*_NAMED, *NAMED_BACKENDS])
        raise SetupError(f"the driver '{name}' is not {names} or an ICD file that exists")
    return os.path.abspath(name)
