"""The friendly names that spirv-dis gives to ids."""

from collections.abc import Sequence

from spvasm import grammar
from spvasm.binary import Words, read_string

# Types are named after their parts, so nesting would make names of any length.
_LONGEST_DERIVED = 256
_LONGEST_PART = 1024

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


def _sanitize(text: str) -> str:
    return text.encode("utf-8", "surrogateescape").translate(_SANITIZED).decode()


class Names(dict[int, str]):
    """The name of each id, with its %. The first that is offered stays; an id with none shows its number."""

    def __init__(self) -> None:
        self.next_suffix: dict[str, int] = {}  # of every name that is taken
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

    def learn(self, opcode: str, instruction: Words, result: int, operands: Sequence[str]) -> None:
        """Take the name that an instruction gives. `operands` has their texts, or ID_FIELD for an id."""
        if result:
            if result not in self:
                name = self._derive(opcode, instruction, operands)
                short = len(name) <= _LONGEST_DERIVED + min(self.longest_given, _LONGEST_PART)
                self.offer(result, name if name and short else str(result))
        elif opcode == "OpName":
            name = _sanitize(read_string(instruction, 2)[0]) or "_"
            self.longest_given = max(self.longest_given, len(name))
            self.offer(instruction[1], name)
        elif opcode == "OpDecorate" and operands[1] == "BuiltIn" and instruction[3] in _BUILTINS:
            self.offer(instruction[1], _BUILTINS[instruction[3]])

    def _derive(self, opcode: str, instruction: Words, operands: Sequence[str]) -> str:
        if opcode in _PATTERNS:
            pairs = zip(operands, instruction[2:], strict=False)
            return _PATTERNS[opcode].format(
                *[self[word][1:] if text == ID_FIELD else text for text, word in pairs]
            )
        if opcode == "OpConstant":
            return f"{self[instruction[1]][1:]}_{_sanitize(operands[1].replace('-', 'n'))}"
        if opcode == "OpTypeInt":
            bits, signed = instruction[2:]
            return ("u" if not signed else "" if bits in _INTEGERS else "i") + _INTEGERS.get(bits, str(bits))
        if opcode == "OpTypeFloat":
            return _ENCODINGS.get(operands[-1]) or _FLOATS.get(instruction[2], f"fp{instruction[2]}")
        if opcode == "OpTypeOpaque":
            return "Opaque_" + (_sanitize(read_string(instruction, 2)[0]) or "_")
        return f"_struct_{instruction[1]}" if opcode == "OpTypeStruct" else ""
