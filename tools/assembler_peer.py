"""SPIRV-Tools' assembler and disassembler, in process, for the tests and the benchmark to compare with."""

import ctypes
import re
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint32, c_void_p

from vkrunner.native import declare, load_library

OLDEST = (2026, 2)
_PRESERVE_NUMERIC_IDS = 2
# For each option of spvasm.disassemble: SPIRV-Tools' bit, and the value that sets it.
_OPTIONS = {
    "color": (4, True),
    "indent": (8, True),
    "offsets": (16, True),
    "header": (32, False),
    "raw_id": (64, False),
}
_DEFAULTS = _OPTIONS["indent"][0] | _OPTIONS["raw_id"][0]


class _Buffer(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("count", c_size_t))


class Peer:
    """Both methods take spvasm's options, and give None for input that SPIRV-Tools refuses."""

    def __init__(self, library: ctypes.CDLL) -> None:
        conversion = (c_int, c_void_p, c_char_p, c_size_t, c_uint32, POINTER(POINTER(_Buffer)), c_void_p)
        self.library = declare(
            library,
            spvContextCreate=(c_void_p, c_int),
            spvSoftwareVersionString=(c_char_p,),
            spvTextToBinaryWithOptions=conversion,
            spvBinaryToText=conversion,
        )
        self.contexts: dict[str, int] = {}

    @property
    def version(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(rb"\d+", self.library.spvSoftwareVersionString())[:2]))

    def _context(self, target_env: str) -> int:
        if target_env not in self.contexts:
            number = c_int()
            self.library.spvParseTargetEnv(target_env.encode(), byref(number))
            self.contexts[target_env] = self.library.spvContextCreate(number)
        return self.contexts[target_env]

    def assemble(
        self, text: str, target_env: str = "spv1.6", preserve_numeric_ids: bool = False
    ) -> bytes | None:
        """The binary, with 0 for its generator."""
        data, result = text.encode("utf-8", "surrogateescape"), POINTER(_Buffer)()
        options, context = _PRESERVE_NUMERIC_IDS * preserve_numeric_ids, self._context(target_env)
        if self.library.spvTextToBinaryWithOptions(context, data, len(data), options, byref(result), None):
            return None
        ctypes.memset(result[0].data + 8, 0, 4)
        binary = ctypes.string_at(result[0].data, 4 * result[0].count)
        self.library.spvBinaryDestroy(result)
        return binary

    def disassemble(self, binary: bytes, **chosen: bool) -> str | None:
        options = _DEFAULTS
        for name, value in chosen.items():
            bit, set_when = _OPTIONS[name]
            options = options | bit if value == set_when else options & ~bit
        context, result = self._context("spv1.6"), POINTER(_Buffer)()
        if self.library.spvBinaryToText(context, binary, len(binary) // 4, options, byref(result), None):
            return None
        text = ctypes.string_at(result[0].data, result[0].count).decode("utf-8", "surrogateescape")
        self.library.spvTextDestroy(result)
        return text


def find_peer() -> Peer | None:
    """None where the shared library is missing, or is older than spvasm's grammar."""
    library = load_library(ctypes.CDLL, "libSPIRV-Tools-shared.so")
    peer = Peer(library) if library else None
    return peer if peer and peer.version >= OLDEST else None
