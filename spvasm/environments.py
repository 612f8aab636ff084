"""Target environments, and the SPIR-V version that each stands for."""

from spvasm.errors import Error, suggestion

LATEST = (1, 6)
TARGET_ENVS: dict[str, tuple[int, int]] = {
    **{f"spv1.{minor}": (1, minor) for minor in range(LATEST[1] + 1)},
    "vulkan1.0": (1, 0),
    "vulkan1.1spv1.4": (1, 4),
    "vulkan1.1": (1, 3),
    "vulkan1.2": (1, 5),
    "vulkan1.3": (1, 6),
    "vulkan1.4": (1, 6),
    **{f"opencl{api}{profile}": (1, 0) for api in ("1.2", "2.0", "2.1") for profile in ("embedded", "")},
    "opencl2.2embedded": (1, 2),
    "opencl2.2": (1, 2),
    **{f"opengl4.{minor}": (1, 0) for minor in (0, 1, 2, 3, 5)},
}
_VERSION_COMMENT = "; Version: 1."


def target_version(target_env: str) -> tuple[int, int]:
    """The SPIR-V version of a target environment: (1, 3) for "vulkan1.1"."""
    if target_env not in TARGET_ENVS:
        hint = suggestion(target_env, TARGET_ENVS) or f"; choose from {', '.join(TARGET_ENVS)}"
        raise Error(f"unknown target environment {target_env!r}{hint}")
    return TARGET_ENVS[target_env]


def header_version(text: str) -> tuple[int, int] | None:
    """The version that a `; Version: 1.N` comment before the first instruction names, if there is one."""
    start = 0
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        line = text[start:end].lstrip()
        if line.startswith(_VERSION_COMMENT):
            rest = line.removeprefix(_VERSION_COMMENT)
            version = TARGET_ENVS.get(f"spv1.{rest[:1]}")
            if version and not rest[1:2].isdigit():
                return version
        elif line and not line.startswith(";"):
            break
        start = end
    return None
