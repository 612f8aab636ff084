"""The friendly names that spirv-dis gives to ids."""

from collections.abc import Sequence

from spvasm import grammar
from spvasm.binary import Words, read_string

# Types are named after their parts, so nesting would make names of any length. A derived name may have
# _LONGEST_DERIVED characters, and as many more as the longest OpName so far, up to _LONGEST_PART.
_LONGEST_DERIVED = 256
_LONGEST_PART = 1024

# Built-ins that are named as in GLSL, such as gl_WorkGroupID, and those that keep SPIR-V's name.
_AFTER_GLSL = """
    Position PointSize ClipDistance CullDistance VertexId InstanceId PrimitiveId InvocationId Layer
    ViewportIndex TessLevelOuter TessLevelInner TessCoord PatchVertices FragCoord PointCoord FrontFacing
    SampleId SamplePosition SampleMask FragDepth HelperInvocation NumWorkgroups WorkgroupSize WorkgroupId
    LocalInvocationId GlobalInvocationId LocalInvocationIndex VertexIndex InstanceIndex BaseInstance
"""
_AS_THEY_ARE = """
    WorkDim GlobalSize EnqueuedWorkgroupSize GlobalOffset GlobalLinearId SubgroupSize SubgroupMaxSize
    NumSubgroups NumEnqueuedSubgroups SubgroupId SubgroupLocalInvocationId SubgroupEqMaskKHR
    SubgroupGeMaskKHR SubgroupGtMaskKHR SubgroupLeMaskKHR SubgroupLtMaskKHR
"""
_BUILTINS = {
    grammar.enumerant("BuiltIn", name): friendly
    for name, friendly in [
        *((name, "gl_" + name.replace("Id", "ID").replace("group", "Group")) for name in _AFTER_GLSL.split()),
        *((name, name) for name in _AS_THEY_ARE.split()),
    ]
}
_INTEGERS = {8: "char", 16: "short", 32: "int", 64: "long"}
_FLOATS = {16: "half", 32: "float", 64: "double"}
_ENCODINGS = {"BFloat16KHR": "bfloat16", "Float8E4M3EXT": "fp8e4m3", "Float8E5M2EXT": "fp8e5m2"}
# Each field is an operand after the result, as the listing shows it.
_PATTERNS = {
    "OpTypeVoid": "void",
    "OpTypeBool": "bool",
    "OpTypeVector": "v{1}{0}",
    "OpTypeMatrix": "mat{1}{0}",
    "OpTypeArray": "_arr_{0}_{1}",
    "OpTypeRuntimeArray": "_runtimearr_{0}",
    "OpTypeNodePayloadArrayAMDX": "_payloadarr_{0}",
    "OpTypePointer": "_ptr_{0}_{1}",
    "OpTypeUntypedPointerKHR": "_ptr_{0}",
    "OpTypePipe": "Pipe{0}",
    "OpConstantTrue": "true",
    "OpConstantFalse": "false",
    **{f"OpType{name}": name for name in ("Event", "DeviceEvent", "ReserveId", "Queue")},
    **{f"OpType{name}": name for name in ("PipeStorage", "NamedBarrier")},
}
_SANITIZED = bytes(byte if bytes([byte]).isalnum() else ord("_") for byte in range(256))
ID_FIELD = "%s"
# The opcodes that give an id a friendly name.
NAMING = {*_PATTERNS, "OpName", "OpDecorate", "OpConstant"}
NAMING |= {"OpTypeInt", "OpTypeFloat", "OpTypeOpaque", "OpTypeStruct"}


def _sanitize(text: str) -> str:
    return text.encode("utf-8", "surrogateescape").translate(_SANITIZED).decode()


def _string_name(instruction: Words) -> str:
    return _sanitize(read_string(instruction, 2)[0]) or "_"


class Names(dict[int, str]):
    """The name of each id, with its %. An id keeps the first name offered. Without one it is a number."""

    def __init__(self) -> None:
        # Every name that is taken → the suffix to try for its next user.
        self.next_suffix: dict[str, int] = {}
        self.longest_given = 0

    def __missing__(self, id_: int) -> str:
        return f"%{id_}"

    def offer(self, id_: int, name: str) -> None:
        if id_ in self:
            return
        base, taken = name, self.next_suffix
        while name in taken:
            name = f"{base}_{taken[base]}"
            taken[base] += 1
        taken[name] = 0
        self[id_] = "%" + name

    def learn(self, opcode: str, instruction: Words, parts: Sequence[str]) -> None:
        """Take the name that OpName or OpDecorate gives."""
        if opcode == "OpName":
            plain = parts[2][1:-1]
            name = plain if plain.isascii() and plain.isidentifier() else _string_name(instruction)
            if len(name) > self.longest_given:
                self.longest_given = len(name)
            self.offer(instruction[1], name)
        elif parts[2] == "BuiltIn" and instruction[3] in _BUILTINS:
            self.offer(instruction[1], _BUILTINS[instruction[3]])

    def derive(self, opcode: str, instruction: Words, parts: Sequence[str]) -> str:
        """The name for a type or a constant; empty if it would be too long.

        `parts` is the opcode and the text of each operand but the result, with ID_FIELD for an id.
        """
        if opcode == "OpConstant":
            value = parts[2] if parts[2].isdigit() else _sanitize(parts[2].replace("-", "n"))
            name = f"{self[instruction[1]][1:]}_{value}"
        elif opcode in _PATTERNS:
            fields = list(parts[1:3])
            for place, text in enumerate(fields):
                if text == ID_FIELD:
                    fields[place] = self[instruction[2 + place]][1:]
            name = _PATTERNS[opcode].format(*fields)
        elif opcode == "OpTypeInt":
            bits, signed = instruction[2:]
            name = ("u" if not signed else "" if bits in _INTEGERS else "i") + _INTEGERS.get(bits, str(bits))
        elif opcode == "OpTypeFloat":
            name = _ENCODINGS.get(parts[-1]) or _FLOATS.get(instruction[2], f"fp{instruction[2]}")
        elif opcode == "OpTypeOpaque":
            name = "Opaque_" + _string_name(instruction)
        else:
            name = f"_struct_{instruction[1]}"
        excess = len(name) - _LONGEST_DERIVED
        return name if excess <= 0 or excess <= min(self.longest_given, _LONGEST_PART) else ""
