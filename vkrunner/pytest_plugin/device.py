"""The device that pytest's options ask for."""

from argparse import Namespace

from vkrunner.api.device import Device
from vkrunner.model.tools import parse_tools


def device_for(options: Namespace) -> Device:
    return Device(
        options.vkrunner_driver,
        options.vkrunner_device,
        timeout=options.vkrunner_timeout,
        validation=options.vkrunner_validation,
        tools=parse_tools(options.vkrunner_tool),
        filter_modules=options.vkrunner_filter_modules,
        diagnosis_seconds=options.vkrunner_diagnosis_seconds,
    )
