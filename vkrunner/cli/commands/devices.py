"""`vkrunner devices`."""

from argparse import ArgumentParser, Namespace

from vkrunner.cli.options import DRIVER_HELP
from vkrunner.model.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--driver", action="append", default=[], help=DRIVER_HELP)
    parser.add_argument("-v", "--verbose", action="store_true", help="list each device's extensions")


def execute(options: Namespace) -> int:
    from vkrunner.backends.vulkan.drivers import find_driver
    from vkrunner.execute import list_devices
    from vkrunner.reports.journal import describe

    for driver in options.driver or [None]:
        for device in list_devices(Settings(icd=find_driver(driver) if driver else None)):
            print(f"{device.number}: {describe(device)} ({device.kind})")
            if options.verbose:
                print("".join(f"    {extension}\n" for extension in sorted(device.extensions)), end="")
    return 0
