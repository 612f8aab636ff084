"""Every opcode, as one row.

A signature gives the kind of the result, then of each source. Beside the kinds of `values`, `x` is a word
whose modifiers are those of floats, `M` is memory or an image, `V` a sampler view and `S` a sampler.
"""

from functools import partial

from spvasm.tgsi import arithmetic as math
from spvasm.tgsi import formats, memory, subgroups
from spvasm.tgsi.families import each, fraction_and_exponent, move, move_if, narrow, scalar, whole, wide
from spvasm.tgsi.program import Opcode
from spvasm.tgsi.textures import texture
from spvasm.tgsi.values import Values


def _dot(count: int) -> Opcode:
    return whole("f:ff", lambda v, a, b: [math.dot(v, a, b, count)], count)


def _to_integer(source: str, signed: bool) -> math.Compute:
    return partial(math.to_integer, source, signed)


def _pack(format: str) -> Opcode:
    def compute(v: Values, floats: list[int]) -> list[int]:
        words = {channel: v.cast((value, "f"), "u") for channel, value in enumerate(floats)}
        return [formats.pack(v, formats.find_format(f"PIPE_FORMAT_{format}"), words)[0][0]]

    return whole("u:f", compute, 4 if "A" in format[:8] else 2)


def _unpack(format: str) -> Opcode:
    def compute(v: Values, word: list[int]) -> list[int]:
        layout = formats.find_format(f"PIPE_FORMAT_{format}")
        return [v.cast((value, "u"), "f") for value in formats.unpack(v, layout, word)[: len(layout.fields)]]

    return whole("f:u", compute, 1)


def _flow(sources: str = "") -> Opcode:
    return Opcode(0, sources, None, family="flow")


_FLOAT = {
    "MOV": Opcode(1, "x", move, "x", componentwise=True),
    "ADD": each("f:ff", "OpFAdd"),
    "MUL": each("f:ff", math.multiply),
    "MAD": each("f:fff", math.multiply_add),
    "FMA": each("f:fff", math.fused),
    "DIV": each("f:ff", "OpFDiv"),
    "LRP": each("f:fff", math.interpolate),
    "MIN": each("f:ff", "NMin"),
    "MAX": each("f:ff", "NMax"),
    "CMP": each("f:fff", partial(math.pick, "OpFOrdLessThan", 0)),
    "SSG": each("f:f", math.float_sign),
    "FRC": each("f:f", math.fraction),
    "FLR": each("f:f", "Floor"),
    "CEIL": each("f:f", "Ceil"),
    "TRUNC": each("f:f", "Trunc"),
    "ROUND": each("f:f", "RoundEven"),
    "LDEXP": each("f:fi", math.scale),
    "DP2": _dot(2),
    "DP3": _dot(3),
    "DP4": _dot(4),
    "LIT": whole("f:f", math.light),
    "DST": whole("f:ff", math.distance),
    "EXP": whole("f:f", math.exponential, 1),
    "LOG": whole("f:f", math.logarithm, 1),
    "RCP": scalar("f:f", math.reciprocal),
    "RSQ": scalar("f:f", "InverseSqrt"),
    "SQRT": scalar("f:f", "Sqrt"),
    "EX2": scalar("f:f", "Exp2"),
    "LG2": scalar("f:f", "Log2"),
    "POW": scalar("f:ff", math.power),
    "SIN": scalar("f:f", "Sin"),
    "COS": scalar("f:f", "Cos"),
    "SEQ": each("f:ff", partial(math.set_on, "OpFOrdEqual")),
    "SNE": each("f:ff", partial(math.set_on, "OpFUnordNotEqual")),
    "SLT": each("f:ff", partial(math.set_on, "OpFOrdLessThan")),
    "SLE": each("f:ff", partial(math.set_on, "OpFOrdLessThanEqual")),
    "SGT": each("f:ff", partial(math.set_on, "OpFOrdGreaterThan")),
    "SGE": each("f:ff", partial(math.set_on, "OpFOrdGreaterThanEqual")),
    "FSEQ": each("b:ff", "OpFOrdEqual"),
    "FSNE": each("b:ff", "OpFUnordNotEqual"),
    "FSLT": each("b:ff", "OpFOrdLessThan"),
    "FSGE": each("b:ff", "OpFOrdGreaterThanEqual"),
}

_INTEGER = {
    "UADD": each("u:uu", math.integer_add),
    "UMUL": each("u:uu", math.integer_multiply),
    "UMAD": each("u:uuu", math.integer_multiply_add),
    "UDIV": each("u:uu", partial(math.divide_unsigned, "OpUDiv")),
    "UMOD": each("u:uu", partial(math.divide_unsigned, "OpUMod")),
    "IDIV": each("u:uu", partial(math.divide_signed, False)),
    "MOD": each("u:uu", partial(math.divide_signed, True)),
    "IMUL_HI": each("u:uu", partial(math.multiply_high, "OpSMulExtended")),
    "UMUL_HI": each("u:uu", partial(math.multiply_high, "OpUMulExtended")),
    "INEG": each("u:u", "OpSNegate"),
    "IABS": each("u:u", "SAbs"),
    "ISSG": each("u:u", "SSign"),
    "IMIN": each("u:uu", partial(math.as_signed, "SMin")),
    "IMAX": each("u:uu", partial(math.as_signed, "SMax")),
    "UMIN": each("u:uu", "UMin"),
    "UMAX": each("u:uu", "UMax"),
    "UCMP": Opcode(1, "bxx", move_if, "x", componentwise=True),
    "USEQ": each("b:uu", "OpIEqual"),
    "USNE": each("b:uu", "OpINotEqual"),
    "USLT": each("b:uu", "OpULessThan"),
    "USGE": each("b:uu", "OpUGreaterThanEqual"),
    "ISLT": each("b:uu", "OpSLessThan"),
    "ISGE": each("b:uu", "OpSGreaterThanEqual"),
    "AND": each("u:uu", "OpBitwiseAnd"),
    "OR": each("u:uu", "OpBitwiseOr"),
    "XOR": each("u:uu", "OpBitwiseXor"),
    "NOT": each("u:u", "OpNot"),
    "SHL": each("u:uu", partial(math.shift, "OpShiftLeftLogical")),
    "ISHR": each("u:uu", partial(math.shift, "OpShiftRightArithmetic")),
    "USHR": each("u:uu", partial(math.shift, "OpShiftRightLogical")),
    "IBFE": each("u:uuu", partial(math.bit_field, "OpBitFieldSExtract")),
    "UBFE": each("u:uuu", partial(math.bit_field, "OpBitFieldUExtract")),
    "BFI": each("u:uuuu", partial(math.bit_field, "OpBitFieldInsert")),
    "BREV": each("u:u", "OpBitReverse"),
    "POPC": each("u:u", "OpBitCount"),
    "LSB": each("u:u", "FindILsb"),
    "IMSB": each("u:u", "FindSMsb"),
    "UMSB": each("u:u", "FindUMsb"),
}

_CONVERSION = {
    "F2I": each("u:f", _to_integer("f", True)),
    "F2U": each("u:f", _to_integer("f", False)),
    "I2F": each("f:u", partial(math.as_signed, "OpConvertSToF")),
    "U2F": each("f:u", math.from_unsigned),
    "ARL": each("u:f", partial(math.round_to_integer, "Floor")),
    "ARR": each("u:f", partial(math.round_to_integer, "RoundEven")),
    "UARL": each("u:u", lambda v, kind, word: word),
    "PK2H": _pack("R16G16_FLOAT"),
    "PK2US": _pack("R16G16_UNORM"),
    "PK4B": _pack("R8G8B8A8_SNORM"),
    "PK4UB": _pack("R8G8B8A8_UNORM"),
    "UP2H": _unpack("R16G16_FLOAT"),
    "UP2US": _unpack("R16G16_UNORM"),
    "UP4B": _unpack("R8G8B8A8_SNORM"),
    "UP4UB": _unpack("R8G8B8A8_UNORM"),
}

_DOUBLE = {
    "DADD": wide("d:dd", "OpFAdd"),
    "DMUL": wide("d:dd", "OpFMul"),
    "DMAD": wide("d:ddd", math.multiply_add),
    "DFMA": wide("d:ddd", math.fused),
    "DDIV": wide("d:dd", "OpFDiv"),
    "DRCP": wide("d:d", math.reciprocal),
    "DSQRT": wide("d:d", "Sqrt"),
    "DRSQ": wide("d:d", math.reciprocal_root),
    "DABS": wide("d:d", "FAbs"),
    "DNEG": wide("d:d", "OpFNegate"),
    "DSSG": wide("d:d", math.float_sign),
    "DMIN": wide("d:dd", "NMin"),
    "DMAX": wide("d:dd", "NMax"),
    "DFRAC": wide("d:d", math.fraction),
    "DFLR": wide("d:d", "Floor"),
    "DCEIL": wide("d:d", "Ceil"),
    "DTRUNC": wide("d:d", math.truncate_double),
    "DROUND": wide("d:d", math.round_double),
    "DLDEXP": wide("d:di", math.scale, second=2),
    "DFRACEXP": Opcode(2, "d", fraction_and_exponent, "d"),
    "DSEQ": narrow("b:dd", "OpFOrdEqual"),
    "DSNE": narrow("b:dd", "OpFUnordNotEqual"),
    "DSLT": narrow("b:dd", "OpFOrdLessThan"),
    "DSGE": narrow("b:dd", "OpFOrdGreaterThanEqual"),
    "F2D": wide("d:f", "OpFConvert"),
    "I2D": wide("d:u", partial(math.as_signed, "OpConvertSToF")),
    "U2D": wide("d:u", "OpConvertUToF"),
    "D2F": narrow("f:d", "OpFConvert"),
    "D2I": narrow("u:d", _to_integer("d", True)),
    "D2U": narrow("u:d", _to_integer("d", False)),
}

_INTEGER_64 = {
    "U64ADD": wide("l:ll", "OpIAdd"),
    "U64MUL": wide("l:ll", "OpIMul"),
    "U64DIV": wide("l:ll", partial(math.divide_unsigned, "OpUDiv")),
    "U64MOD": wide("l:ll", partial(math.divide_unsigned, "OpUMod")),
    "I64DIV": wide("l:ll", partial(math.divide_signed, False)),
    "I64MOD": wide("l:ll", partial(math.divide_signed, True)),
    "I64ABS": wide("l:l", "SAbs"),
    "I64NEG": wide("l:l", "OpSNegate"),
    "I64SSG": wide("l:l", "SSign"),
    "U64MIN": wide("l:ll", "UMin"),
    "U64MAX": wide("l:ll", "UMax"),
    "I64MIN": wide("l:ll", "SMin"),
    "I64MAX": wide("l:ll", "SMax"),
    "U64SHL": wide("l:lu", partial(math.shift, "OpShiftLeftLogical")),
    "U64SHR": wide("l:lu", partial(math.shift, "OpShiftRightLogical")),
    "I64SHR": wide("l:lu", partial(math.shift, "OpShiftRightArithmetic")),
    "U64SEQ": narrow("b:ll", "OpIEqual"),
    "U64SNE": narrow("b:ll", "OpINotEqual"),
    "U64SLT": narrow("b:ll", "OpULessThan"),
    "U64SGE": narrow("b:ll", "OpUGreaterThanEqual"),
    "I64SLT": narrow("b:ll", "OpSLessThan"),
    "I64SGE": narrow("b:ll", "OpSGreaterThanEqual"),
    "I2I64": wide("l:u", "OpSConvert"),
    "U2I64": wide("l:u", "OpUConvert"),
    "F2I64": wide("l:f", _to_integer("f", True)),
    "F2U64": wide("l:f", _to_integer("f", False)),
    "D2I64": wide("l:d", _to_integer("d", True)),
    "D2U64": wide("l:d", _to_integer("d", False)),
    "I642F": narrow("f:l", "OpConvertSToF"),
    "U642F": narrow("f:l", "OpConvertUToF"),
    "I642D": wide("d:l", "OpConvertSToF"),
    "U642D": wide("d:l", "OpConvertUToF"),
}

_CONTROL = {
    **dict.fromkeys(("IF", "UIF", "SWITCH", "CASE"), _flow("u")),
    **dict.fromkeys(("ELSE", "ENDIF", "BGNLOOP", "ENDLOOP", "BRK", "CONT", "DEFAULT", "ENDSWITCH"), _flow()),
    **dict.fromkeys(("CAL", "RET", "BGNSUB", "ENDSUB", "END"), _flow()),
    "NOP": Opcode(0, "", lambda context, instruction: None),
}

_MEMORY = {
    "LOAD": Opcode(1, "Mu", memory.load, "x", family="memory"),
    "STORE": Opcode(1, "ux", memory.store, "x", family="memory"),
    "RESQ": Opcode(1, "M", memory.query, family="memory"),
    "BARRIER": Opcode(0, "", memory.barrier),
    "MEMBAR": Opcode(0, "u", memory.fence),
    **dict.fromkeys(("MFENCE", "LFENCE", "SFENCE"), Opcode(0, "M", memory.fence)),
    "ATOMUADD": memory.atomic("u", "OpAtomicIAdd"),
    "ATOMXCHG": memory.atomic("u", "OpAtomicExchange"),
    "ATOMCAS": memory.atomic("uu", "OpAtomicCompareExchange"),
    "ATOMAND": memory.atomic("u", "OpAtomicAnd"),
    "ATOMOR": memory.atomic("u", "OpAtomicOr"),
    "ATOMXOR": memory.atomic("u", "OpAtomicXor"),
    "ATOMUMIN": memory.atomic("u", "OpAtomicUMin"),
    "ATOMUMAX": memory.atomic("u", "OpAtomicUMax"),
    "ATOMIMIN": memory.atomic("u", "OpAtomicSMin"),
    "ATOMIMAX": memory.atomic("u", "OpAtomicSMax"),
    "ATOMFADD": memory.atomic("f", memory.add_floats),
    "ATOMINC_WRAP": memory.atomic("u", memory.increment_wrapping),
    "ATOMDEC_WRAP": memory.atomic("u", memory.decrement_wrapping),
}

_TEXTURE = {
    **dict.fromkeys(("TEX", "TEX_LZ", "TXP", "TXB", "TXL"), texture("fS", "sample")),
    **dict.fromkeys(("TEX2", "TXB2", "TXL2", "TG4"), texture("ffS", "sample")),
    "TXD": texture("fffS", "sample"),
    **dict.fromkeys(("TXF", "TXF_LZ"), texture("iS", "fetch")),
    "TXQ": texture("iS", "query_size"),
    "TXQS": texture("S", "query_samples"),
    **dict.fromkeys(("SAMPLE", "GATHER4"), texture("fVS", "sample")),
    **dict.fromkeys(("SAMPLE_B", "SAMPLE_C", "SAMPLE_C_LZ"), texture("fVSf", "sample")),
    "SAMPLE_L": texture("fVSf", "sample", optional=1),
    "SAMPLE_D": texture("fVSff", "sample"),
    "SAMPLE_I": texture("iV", "fetch"),
    "SAMPLE_I_MS": texture("iVi", "fetch", optional=1),
    "SVIEWINFO": texture("iV", "query_size"),
    "SAMPLE_INFO": texture("Vi", "query_samples", optional=1),
}

_SUBGROUP = {
    "VOTE_ANY": each("b:b", partial(subgroups.across, "Any"), "subgroup"),
    "VOTE_ALL": each("b:b", partial(subgroups.across, "All"), "subgroup"),
    "VOTE_EQ": each("b:u", partial(subgroups.across, "AllEqual"), "subgroup"),
    "BALLOT": whole("u:b", subgroups.ballot, 1, "subgroup"),
    "READ_FIRST": each("u:u", partial(subgroups.across, "BroadcastFirst"), "subgroup"),
    "READ_INVOC": Opcode(1, "uu", subgroups.read_invocation, family="subgroup"),
    "CLOCK": whole("u:", subgroups.clock),
}

# Mesa has dropped these since 2012.
_RETIRED = {
    "SUB": each("f:ff", "OpFSub"),
    "ABS": each("f:f", "FAbs"),
    "CLAMP": each("f:fff", math.clamp),
    "CND": each(
        "f:fff", lambda v, kind, a, b, test: math.pick("OpFOrdGreaterThan", 0.5, v, kind, test, a, b)
    ),
    "DP2A": whole("f:fff", lambda v, a, b, c: [v.op("f", "OpFAdd", math.dot(v, a, b, 2), c[0])], 2),
    "DPH": whole("f:ff", lambda v, a, b: [v.op("f", "OpFAdd", math.dot(v, a, b, 3), b[3])]),
    "XPD": whole("f:ff", math.cross, 3),
    "SCS": whole("f:f", math.sine_cosine, 1),
    "SFL": each("f:ff", lambda v, kind, a, b: v.constant(kind, 0)),
    "STR": each("f:ff", lambda v, kind, a, b: v.constant(kind, 1)),
    "SAD": each("u:uuu", math.absolute_difference),
}

OPCODES = (
    _FLOAT
    | _INTEGER
    | _CONVERSION
    | _DOUBLE
    | _INTEGER_64
    | _CONTROL
    | _MEMORY
    | _TEXTURE
    | _SUBGROUP
    | _RETIRED
)

_REASONS = {
    "it belongs to graphics stages": "KILL KILL_IF KIL KILP DEMOTE READ_HELPER DDX DDY DDX_FINE DDY_FINE "
    "INTERP_CENTROID INTERP_SAMPLE INTERP_OFFSET FBFETCH EMIT ENDPRIM SAMPLE_POS",
    "a compute program has no derivatives to take a level of detail from": "LODQ LOD",
    "Vulkan has no bindless handles": "IMG2HND SAMP2HND",
    "Mesa has dropped it": "RCC RFL NRM NRM4 X2D ARA BRA PUSHA POPA CALLNZ IFC BREAKC",
}
REFUSED = {name: reason for reason, names in _REASONS.items() for name in names.split()}
