"""What people read of a reduced case: its size, and its text under a header that says how it fails."""

import re
import shlex

from vkrunner.casefiles.writing import writer_for
from vkrunner.model.case import Case
from vkrunner.model.outcome import Status
from vkrunner.model.settings import DeviceInfo, Settings
from vkrunner.triage.reduce.oracle import Failing

_VERBS = {Status.FAIL: "fails", Status.CRASH: "crashes", Status.TIMEOUT: "hangs"}


def driver_name(device: DeviceInfo, settings: Settings) -> str:
    name = f"{device.name}, {device.driver_info or device.driver}, Vulkan {device.api_version}"
    if settings.module_filter:
        return f"{name}, with modules sent through `{shlex.join(settings.module_filter)}`"
    return name


def case_text(failing: Failing, suffix: str, driver: str, origin: str) -> str:
    """`suffix` picks the format. Raises CaseError or NotSupported for what that cannot hold."""
    failure = failing.failure
    lines = [
        f"This {_VERBS[failure.status]} on {driver}:",
        *(f"  {line}" for line in failure.message.splitlines()),
        "The expected values are the reference's, which finds the case defined.",
        *(f"It assumes {each}." for each in sorted(failing.assumptions)),
        origin,
    ]
    header = "".join(f"# {line}\n" for line in "\n".join(lines).splitlines())
    text = writer_for(suffix)(failing.case)
    first_line = re.match(r"(#!.*\n)?", text)
    assert first_line
    return first_line[0] + header + text[first_line.end() :]


def size(case: Case) -> str:
    """Of its shaders, for people."""
    lines = [line for shader in case.shaders for line in str(shader.source).splitlines() if line.strip()]
    if all(shader.language == "spirv" and isinstance(shader.source, str) for shader in case.shaders):
        return f"{sum(not line.lstrip().startswith(';') for line in lines)} instructions"
    return f"{len(lines)} lines"
