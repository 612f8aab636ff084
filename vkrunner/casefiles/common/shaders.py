"""Shader sources that are not given as a compiler takes them."""

import re
import struct

import spvasm
from spvasm.errors import quoted
from vkrunner.errors import CaseError, Location
from vkrunner.model.pipelines import Shader

_MAX_BOUND = 0x3FFFFF  # of a valid module's ids

_PASSTHROUGH = """\
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main" %attribute %builtins
OpDecorate %attribute Location 0
OpDecorate %PerVertex Block
OpMemberDecorate %PerVertex 0 BuiltIn Position
OpMemberDecorate %PerVertex 1 BuiltIn PointSize
OpMemberDecorate %PerVertex 2 BuiltIn ClipDistance
%void = OpTypeVoid
%action = OpTypeFunction %void
%f32 = OpTypeFloat 32
%u32 = OpTypeInt 32 0
%first = OpConstant %u32 0
%second = OpConstant %u32 1
%pixel = OpConstant %f32 1
%vec4 = OpTypeVector %f32 4
%distances = OpTypeArray %f32 %second
%PerVertex = OpTypeStruct %vec4 %f32 %distances
%in_vec4 = OpTypePointer Input %vec4
%out_vec4 = OpTypePointer Output %vec4
%out_f32 = OpTypePointer Output %f32
%out_builtins = OpTypePointer Output %PerVertex
%attribute = OpVariable %in_vec4 Input
%builtins = OpVariable %out_builtins Output
%main = OpFunction %void None %action
%start = OpLabel
%position = OpAccessChain %out_vec4 %builtins %first
%value = OpLoad %vec4 %attribute
OpStore %position %value
%point_size = OpAccessChain %out_f32 %builtins %second
OpStore %point_size %pixel
OpReturn
OpFunctionEnd
"""


def passthrough(name: str, where: Location) -> Shader:
    """The vertex shader that takes its position from location 0."""
    return Shader(name, "spirv", _PASSTHROUGH, where, "spv1.0", stage="vertex")


def decode_hex(text: str, size: int, where: Location) -> bytes:
    """A module written as hex numbers of `size` bytes each."""
    words = re.sub("#.*", "", text).replace(",", " ").split()
    pattern = re.compile(f"(0[xX])?[0-9a-fA-F]{{1,{2 * size}}}")
    for word in words:
        if not pattern.fullmatch(word):
            line = where.line + text.count("\n", 0, text.find(word))
            raise CaseError(
                f"{quoted(word)} is not a hex number of {8 * size} bits", where._replace(line=line)
            )
    return b"".join(int(word, 16).to_bytes(size, "little") for word in words)


def assembly_of(binary: bytes, target_env: str | None) -> str | None:
    """Text that assembles to the same module, but for the numbers of its ids. None if there is none."""
    try:
        text = spvasm.disassemble(binary, indent=False)
        again = spvasm.assemble(text, target_env, on_warning=lambda warning: None)
        text.encode()  # a string in the module may not be UTF-8
        highest_id = max(map(int, re.findall(r"%(\d+)", spvasm.disassemble(binary, raw_id=True))), default=0)
    except (spvasm.Error, UnicodeError):
        return None
    _, version, _, bound, schema = struct.unpack_from("<5I", binary)
    is_same = (len(again), again[4:8]) == (len(binary), version.to_bytes(4, "little"))
    if not is_same or schema or not highest_id < bound <= _MAX_BOUND:
        return None
    return re.sub(r"^; (SPIR-V|Generator|Bound|Schema).*\n", "", text, count=4, flags=re.MULTILINE)
