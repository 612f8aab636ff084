"""Tells the Vulkan loader which drivers to use, and has it load them early. This imports little."""

import ctypes
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from vkrunner.backends.vulkan.drivers import environment_drivers
from vkrunner.model.settings import Settings
from vkrunner.native import load_library


@contextmanager
def loader_environment(settings: Settings) -> Iterator[None]:
    changes = {}
    if settings.icd:
        changes = {"VK_DRIVER_FILES": settings.icd, "VK_ICD_FILENAMES": settings.icd}
        changes["NODEVICE_SELECT"] = "1"  # Mesa's layer for choosing among drivers only costs time
    elif own := environment_drivers():
        added = [*own, *os.environ.get("VK_ADD_DRIVER_FILES", "").split(os.pathsep)]
        changes["VK_ADD_DRIVER_FILES"] = os.pathsep.join(dict.fromkeys(filter(None, added)))
    layers = os.path.join(sys.prefix, "share/vulkan/explicit_layer.d")
    if settings.validation_layer and os.path.isdir(layers) and "VK_LAYER_PATH" not in os.environ:
        changes["VK_LAYER_PATH"] = layers
    before = {name: os.environ[name] for name in changes if name in os.environ}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name in changes:
            del os.environ[name]
        os.environ.update(before)


@contextmanager
def loading_drivers(settings: Settings) -> Iterator[None]:
    """Loads the drivers' libraries on another thread while the block runs.

    With LLVM that takes as long as importing the engine. The loader opens every driver to list the instance
    extensions, and keeps them open. The block must not set environment variables, which the thread reads.
    """
    loader = load_library(ctypes.CDLL, "libvulkan.so.1")
    if loader is None:  # Creating the instance will say so.
        yield
        return
    arguments = (None, ctypes.byref(ctypes.c_uint32()), None)
    thread = threading.Thread(target=loader.vkEnumerateInstanceExtensionProperties, args=arguments)
    with loader_environment(settings):
        thread.start()
        try:
            yield
        finally:
            thread.join()
