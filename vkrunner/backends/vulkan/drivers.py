"""Finds a driver's ICD file, without loading it."""

import os
import platform
import sys
from collections.abc import Iterator
from pathlib import Path

from vkrunner.errors import SetupError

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


def _lavapipe() -> Iterator[Path]:
    for folder in _icd_folders():
        yield folder / f"lvp_icd.{platform.machine()}.json"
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
    """The ICD file of `lavapipe` or `swiftshader`, or the absolute path of the one given."""
    if name in _NAMED:
        candidates, package = _NAMED[name]
        found = next((path for path in candidates() if path.is_file()), None)
        if found is None:
            raise SetupError(f"{name} was not found: install {package}")
        return str(found)
    if not Path(name).is_file():
        raise SetupError(f"the driver '{name}' is not {', '.join(_NAMED)} or an ICD file that exists")
    return os.path.abspath(name)
