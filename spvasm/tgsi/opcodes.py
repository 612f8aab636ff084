"""Every opcode, as one row.

A row is made by a helper of `families`, which says how the opcode treats channels. The helper is given a
signature, and the operation: the name of a SPIR-V or GLSL.std.450 instruction, or a function.
"""

from functools import partial

from spvasm.tgsi import arithmetic, formats, graphics, memory, subgroups
from spvasm.tgsi.context import Context
from spvasm.tgsi.families import (
    custom,
    each,
    fraction_and_exponent,
    move,
    move_if,
    narrow,
    scalar,
    whole,
    wide,
)
from spvasm.tgsi.program import Instruction, Opcode
from spvasm.tgsi.textures import Lookup, texture
from spvasm.tgsi.values import Values


def _dot(count: int) -> Opcode:
    return whole("float, float -> float", lambda v, a, b: [arithmetic.dot(v, a, b, count)], reads=count)


def _to_integer(source: str, *, signed: bool) -> arithmetic.Compute:
    return partial(arithmetic.to_integer, source, signed)


def _pack(format: str) -> Opcode:
    """Floats into one word, as a texel of this format."""

    def lower(context: Context, instruction: Instruction) -> None:
        layout, source = formats.find_format(f"PIPE_FORMAT_{format}"), instruction.sources[0]
        floats = [context.registers.read(source, channel, "f") for channel in range(len(layout.fields))]
        words = {channel: context.cast((value, "f"), "u") for channel, value in enumerate(floats)}
        texel, _ = formats.pack(context, layout, words)[0]
        context.registers.write_words(instruction, [texel] * 4)

    return custom("float -> word", lower)


def _unpack(format: str) -> Opcode:
    def compute(v: Values, word: list[int]) -> list[int]:
        layout = formats.find_format(f"PIPE_FORMAT_{format}")
        words = formats.unpack(v, layout, word)[: len(layout.fields)]
        return [v.cast((value, "u"), "f") for value in words]

    return whole("word -> float", compute, reads=1)


def _flow(signature: str = "") -> Opcode:
    return custom(signature, None, family="flow")


def _only_in(stages: tuple[str, ...], rows: dict[str, Opcode]) -> dict[str, Opcode]:
    for opcode in rows.values():
        opcode.stages = stages
    return rows


_FLOAT = {
    "MOV": custom("any -> any", move, componentwise=True),
    "ADD": each("float, float -> float", "OpFAdd"),
    "MUL": each("float, float -> float", arithmetic.multiply),
    "MAD": each("float, float, float -> float", arithmetic.multiply_add),
    "FMA": each("float, float, float -> float", arithmetic.fused),
    "DIV": each("float, float -> float", "OpFDiv"),
    "LRP": each("float, float, float -> float", arithmetic.interpolate),
    "MIN": each("float, float -> float", "NMin"),
    "MAX": each("float, float -> float", "NMax"),
    "CMP": each("float, float, float -> float", arithmetic.pick_below_zero),
    "SSG": each("float -> float", arithmetic.float_sign),
    "FRC": each("float -> float", arithmetic.fraction),
    "FLR": each("float -> float", "Floor"),
    "CEIL": each("float -> float", "Ceil"),
    "TRUNC": each("float -> float", "Trunc"),
    "ROUND": each("float -> float", "RoundEven"),
    "LDEXP": each("float, word -> float", arithmetic.scale),
    "DP2": _dot(2),
    "DP3": _dot(3),
    "DP4": _dot(4),
    "LIT": whole("float -> float", arithmetic.light),
    "DST": whole("float, float -> float", arithmetic.distance),
    "EXP": whole("float -> float", arithmetic.exponential, reads=1),
    "LOG": whole("float -> float", arithmetic.logarithm, reads=1),
    "RCP": scalar("float -> float", arithmetic.reciprocal),
    "RSQ": scalar("float -> float", "InverseSqrt"),
    "SQRT": scalar("float -> float", "Sqrt"),
    "EX2": scalar("float -> float", "Exp2"),
    "LG2": scalar("float -> float", arithmetic.log2),
    "POW": scalar("float, float -> float", arithmetic.power),
    "SIN": scalar("float -> float", "Sin"),
    "COS": scalar("float -> float", "Cos"),
    "SEQ": each("float, float -> float", partial(arithmetic.set_on, "OpFOrdEqual")),
    "SNE": each("float, float -> float", partial(arithmetic.set_on, "OpFUnordNotEqual")),
    "SLT": each("float, float -> float", partial(arithmetic.set_on, "OpFOrdLessThan")),
    "SLE": each("float, float -> float", partial(arithmetic.set_on, "OpFOrdLessThanEqual")),
    "SGT": each("float, float -> float", partial(arithmetic.set_on, "OpFOrdGreaterThan")),
    "SGE": each("float, float -> float", partial(arithmetic.set_on, "OpFOrdGreaterThanEqual")),
    "FSEQ": each("float, float -> bool", "OpFOrdEqual"),
    "FSNE": each("float, float -> bool", "OpFUnordNotEqual"),
    "FSLT": each("float, float -> bool", "OpFOrdLessThan"),
    "FSGE": each("float, float -> bool", "OpFOrdGreaterThanEqual"),
}

_INTEGER = {
    "UADD": each("word, word -> word", arithmetic.integer_add),
    "UMUL": each("word, word -> word", arithmetic.integer_multiply),
    "UMAD": each("word, word, word -> word", arithmetic.integer_multiply_add),
    "UDIV": each("word, word -> word", partial(arithmetic.divide_unsigned, "OpUDiv")),
    "UMOD": each("word, word -> word", partial(arithmetic.divide_unsigned, "OpUMod")),
    "IDIV": each("word, word -> word", arithmetic.signed_quotient),
    "MOD": each("word, word -> word", arithmetic.signed_remainder),
    "IMUL_HI": each("word, word -> word", partial(arithmetic.multiply_high, "OpSMulExtended")),
    "UMUL_HI": each("word, word -> word", partial(arithmetic.multiply_high, "OpUMulExtended")),
    "INEG": each("word -> word", "OpSNegate"),
    "IABS": each("word -> word", "SAbs"),
    "ISSG": each("word -> word", "SSign"),
    "IMIN": each("word, word -> word", partial(arithmetic.as_signed, "SMin")),
    "IMAX": each("word, word -> word", partial(arithmetic.as_signed, "SMax")),
    "UMIN": each("word, word -> word", "UMin"),
    "UMAX": each("word, word -> word", "UMax"),
    "UCMP": custom("bool, any, any -> any", move_if, componentwise=True),
    "USEQ": each("word, word -> bool", "OpIEqual"),
    "USNE": each("word, word -> bool", "OpINotEqual"),
    "USLT": each("word, word -> bool", "OpULessThan"),
    "USGE": each("word, word -> bool", "OpUGreaterThanEqual"),
    "ISLT": each("word, word -> bool", "OpSLessThan"),
    "ISGE": each("word, word -> bool", "OpSGreaterThanEqual"),
    "AND": each("word, word -> word", "OpBitwiseAnd"),
    "OR": each("word, word -> word", "OpBitwiseOr"),
    "XOR": each("word, word -> word", "OpBitwiseXor"),
    "NOT": each("word -> word", "OpNot"),
    "SHL": each("word, word -> word", partial(arithmetic.shift, "OpShiftLeftLogical")),
    "ISHR": each("word, word -> word", partial(arithmetic.shift, "OpShiftRightArithmetic")),
    "USHR": each("word, word -> word", partial(arithmetic.shift, "OpShiftRightLogical")),
    "IBFE": each("word, word, word -> word", partial(arithmetic.bit_field, "OpBitFieldSExtract")),
    "UBFE": each("word, word, word -> word", partial(arithmetic.bit_field, "OpBitFieldUExtract")),
    "BFI": each("word, word, word, word -> word", partial(arithmetic.bit_field, "OpBitFieldInsert")),
    "BREV": each("word -> word", "OpBitReverse"),
    "POPC": each("word -> word", "OpBitCount"),
    "LSB": each("word -> word", "FindILsb"),
    "IMSB": each("word -> word", "FindSMsb"),
    "UMSB": each("word -> word", "FindUMsb"),
}

_CONVERSION = {
    "F2I": each("float -> word", _to_integer("f", signed=True)),
    "F2U": each("float -> word", _to_integer("f", signed=False)),
    "I2F": each("word -> float", partial(arithmetic.as_signed, "OpConvertSToF")),
    "U2F": each("word -> float", arithmetic.from_unsigned),
    "ARL": each("float -> word", partial(arithmetic.round_to_integer, "Floor")),
    "ARR": each("float -> word", partial(arithmetic.round_to_integer, "RoundEven")),
    "UARL": each("word -> word", lambda v, kind, word: word),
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
    "DADD": wide("double, double -> double", "OpFAdd"),
    "DMUL": wide("double, double -> double", "OpFMul"),
    "DMAD": wide("double, double, double -> double", arithmetic.multiply_add),
    "DFMA": wide("double, double, double -> double", arithmetic.fused),
    "DDIV": wide("double, double -> double", "OpFDiv"),
    "DRCP": wide("double -> double", arithmetic.reciprocal),
    "DSQRT": wide("double -> double", "Sqrt"),
    "DRSQ": wide("double -> double", arithmetic.reciprocal_root),
    "DABS": wide("double -> double", "FAbs"),
    "DNEG": wide("double -> double", "OpFNegate"),
    "DSSG": wide("double -> double", arithmetic.float_sign),
    "DMIN": wide("double, double -> double", "NMin"),
    "DMAX": wide("double, double -> double", "NMax"),
    "DFRAC": wide("double -> double", arithmetic.fraction),
    "DFLR": wide("double -> double", "Floor"),
    "DCEIL": wide("double -> double", "Ceil"),
    "DTRUNC": wide("double -> double", arithmetic.truncate_double),
    "DROUND": wide("double -> double", arithmetic.round_double),
    "DLDEXP": wide("double, word -> double", arithmetic.scale, second=2),
    "DFRACEXP": custom("double -> double, word", fraction_and_exponent),
    "DSEQ": narrow("double, double -> bool", "OpFOrdEqual"),
    "DSNE": narrow("double, double -> bool", "OpFUnordNotEqual"),
    "DSLT": narrow("double, double -> bool", "OpFOrdLessThan"),
    "DSGE": narrow("double, double -> bool", "OpFOrdGreaterThanEqual"),
    "F2D": wide("float -> double", "OpFConvert"),
    "I2D": wide("word -> double", partial(arithmetic.as_signed, "OpConvertSToF")),
    "U2D": wide("word -> double", "OpConvertUToF"),
    "D2F": narrow("double -> float", "OpFConvert"),
    "D2I": narrow("double -> word", _to_integer("d", signed=True)),
    "D2U": narrow("double -> word", _to_integer("d", signed=False)),
}

_INTEGER_64 = {
    "U64ADD": wide("long, long -> long", "OpIAdd"),
    "U64MUL": wide("long, long -> long", "OpIMul"),
    "U64DIV": wide("long, long -> long", partial(arithmetic.divide_unsigned, "OpUDiv")),
    "U64MOD": wide("long, long -> long", partial(arithmetic.divide_unsigned, "OpUMod")),
    "I64DIV": wide("long, long -> long", arithmetic.signed_quotient),
    "I64MOD": wide("long, long -> long", arithmetic.signed_remainder),
    "I64ABS": wide("long -> long", "SAbs"),
    "I64NEG": wide("long -> long", "OpSNegate"),
    "I64SSG": wide("long -> long", "SSign"),
    "U64MIN": wide("long, long -> long", "UMin"),
    "U64MAX": wide("long, long -> long", "UMax"),
    "I64MIN": wide("long, long -> long", "SMin"),
    "I64MAX": wide("long, long -> long", "SMax"),
    "U64SHL": wide("long, word -> long", partial(arithmetic.shift, "OpShiftLeftLogical")),
    "U64SHR": wide("long, word -> long", partial(arithmetic.shift, "OpShiftRightLogical")),
    "I64SHR": wide("long, word -> long", partial(arithmetic.shift, "OpShiftRightArithmetic")),
    "U64SEQ": narrow("long, long -> bool", "OpIEqual"),
    "U64SNE": narrow("long, long -> bool", "OpINotEqual"),
    "U64SLT": narrow("long, long -> bool", "OpULessThan"),
    "U64SGE": narrow("long, long -> bool", "OpUGreaterThanEqual"),
    "I64SLT": narrow("long, long -> bool", "OpSLessThan"),
    "I64SGE": narrow("long, long -> bool", "OpSGreaterThanEqual"),
    "I2I64": wide("word -> long", "OpSConvert"),
    "U2I64": wide("word -> long", "OpUConvert"),
    "F2I64": wide("float -> long", _to_integer("f", signed=True)),
    "F2U64": wide("float -> long", _to_integer("f", signed=False)),
    "D2I64": wide("double -> long", _to_integer("d", signed=True)),
    "D2U64": wide("double -> long", _to_integer("d", signed=False)),
    "I642F": narrow("long -> float", "OpConvertSToF"),
    "U642F": narrow("long -> float", "OpConvertUToF"),
    "I642D": wide("long -> double", "OpConvertSToF"),
    "U642D": wide("long -> double", "OpConvertUToF"),
}

_CONTROL = {
    **dict.fromkeys(("IF", "UIF", "SWITCH", "CASE"), _flow("word")),
    **dict.fromkeys(("ELSE", "ENDIF", "BGNLOOP", "ENDLOOP", "BRK", "CONT", "DEFAULT", "ENDSWITCH"), _flow()),
    **dict.fromkeys(("CAL", "RET", "BGNSUB", "ENDSUB", "END"), _flow()),
    "NOP": custom("", lambda context, instruction: None),
}

_MEMORY = {
    "LOAD": custom("memory, word -> any", memory.load, family="memory"),
    "STORE": custom("word, any -> any", memory.store, family="memory"),
    "RESQ": custom("memory -> word", memory.query, family="memory"),
    **_only_in(("COMP", "TESS_CTRL"), {"BARRIER": custom("", memory.barrier)}),
    "MEMBAR": custom("word", memory.fence),
    **dict.fromkeys(("MFENCE", "LFENCE", "SFENCE"), custom("memory", memory.fence)),
    "ATOMUADD": memory.atomic("memory, word, word -> word", "OpAtomicIAdd"),
    "ATOMXCHG": memory.atomic("memory, word, word -> word", "OpAtomicExchange"),
    "ATOMCAS": memory.atomic("memory, word, word, word -> word", "OpAtomicCompareExchange"),
    "ATOMAND": memory.atomic("memory, word, word -> word", "OpAtomicAnd"),
    "ATOMOR": memory.atomic("memory, word, word -> word", "OpAtomicOr"),
    "ATOMXOR": memory.atomic("memory, word, word -> word", "OpAtomicXor"),
    "ATOMUMIN": memory.atomic("memory, word, word -> word", "OpAtomicUMin"),
    "ATOMUMAX": memory.atomic("memory, word, word -> word", "OpAtomicUMax"),
    "ATOMIMIN": memory.atomic("memory, word, word -> word", "OpAtomicSMin"),
    "ATOMIMAX": memory.atomic("memory, word, word -> word", "OpAtomicSMax"),
    "ATOMFADD": memory.atomic("memory, word, float -> float", memory.add_floats),
    "ATOMINC_WRAP": memory.atomic("memory, word, word -> word", memory.increment_wrapping),
    "ATOMDEC_WRAP": memory.atomic("memory, word, word -> word", memory.decrement_wrapping),
}

_TEXTURE = {
    **dict.fromkeys(("TEX", "TEX_LZ", "TXP", "TXB", "TXL"), texture("float, sampler -> any", Lookup.sample)),
    **dict.fromkeys(("TEX2", "TXB2", "TXL2", "TG4"), texture("float, float, sampler -> any", Lookup.sample)),
    "TXD": texture("float, float, float, sampler -> any", Lookup.sample),
    **dict.fromkeys(("TXF", "TXF_LZ"), texture("word, sampler -> any", Lookup.fetch)),
    "TXQ": texture("word, sampler -> any", Lookup.query_size),
    "TXQS": texture("sampler -> any", Lookup.query_samples),
    **dict.fromkeys(("SAMPLE", "GATHER4"), texture("float, view, sampler -> any", Lookup.sample)),
    **dict.fromkeys(
        ("SAMPLE_B", "SAMPLE_C", "SAMPLE_C_LZ"), texture("float, view, sampler, float -> any", Lookup.sample)
    ),
    "SAMPLE_L": texture("float, view, sampler, float -> any", Lookup.sample, optional=1),
    "SAMPLE_D": texture("float, view, sampler, float, float -> any", Lookup.sample),
    "SAMPLE_I": texture("word, view -> any", Lookup.fetch),
    "SAMPLE_I_MS": texture("word, view, word -> any", Lookup.fetch, optional=1),
    "SVIEWINFO": texture("word, view -> any", Lookup.query_size),
    "SAMPLE_INFO": texture("view, word -> any", Lookup.query_samples, optional=1),
}

_SUBGROUP = {
    "VOTE_ANY": each("bool -> bool", partial(subgroups.across, "Any"), family="subgroup"),
    "VOTE_ALL": each("bool -> bool", partial(subgroups.across, "All"), family="subgroup"),
    "VOTE_EQ": each("word -> bool", partial(subgroups.across, "AllEqual"), family="subgroup"),
    "BALLOT": whole("bool -> word", subgroups.ballot, reads=1, family="subgroup"),
    "READ_FIRST": each("word -> word", partial(subgroups.across, "BroadcastFirst"), family="subgroup"),
    "READ_INVOC": custom("word, word -> word", subgroups.read_invocation, family="subgroup"),
    "CLOCK": whole("-> word", subgroups.clock),
}

_FRAGMENT = {
    "KILL": custom("", graphics.kill, family="graphics"),
    "KILL_IF": custom("float", graphics.kill_if, family="graphics"),
    "KILP": custom("", graphics.kill, family="graphics"),  # the names of 2012
    "KIL": custom("float", graphics.kill_if, family="graphics"),
    "DEMOTE": custom("", graphics.demote, family="graphics"),
    "READ_HELPER": scalar("-> bool", graphics.is_helper),
    "DDX": each("float -> float", "OpDPdx"),
    "DDY": each("float -> float", "OpDPdy"),
    "DDX_FINE": each("float -> float", "OpDPdxFine"),
    "DDY_FINE": each("float -> float", "OpDPdyFine"),
    "INTERP_CENTROID": custom("float -> float", graphics.interpolate_at_centroid),
    "INTERP_SAMPLE": custom("float, word -> float", graphics.interpolate_at_sample),
    "INTERP_OFFSET": custom("float, float -> float", graphics.interpolate_at_offset),
    "FBFETCH": custom("any -> any", graphics.fetch_from_framebuffer),
    "LODQ": texture("float, sampler -> any", Lookup.query_level),
    "LOD": texture("float, view, sampler -> any", Lookup.query_level),
}

_GEOMETRY = {
    "EMIT": custom("word", graphics.emit_vertex, family="graphics", optional=1),
    "ENDPRIM": custom("word", graphics.end_primitive, family="graphics", optional=1),
}

# Mesa has dropped these since 2012.
_RETIRED = {
    "SUB": each("float, float -> float", "OpFSub"),
    "ABS": each("float -> float", "FAbs"),
    "CLAMP": each("float, float, float -> float", arithmetic.clamp),
    "CND": each("float, float, float -> float", arithmetic.pick_above_half),
    "DP2A": whole("float, float, float -> float", arithmetic.dot2_plus, reads=2),
    "DPH": whole("float, float -> float", arithmetic.homogeneous_dot),
    "XPD": whole("float, float -> float", arithmetic.cross, reads=3),
    "SCS": whole("float -> float", arithmetic.sine_cosine, reads=1),
    "SFL": each("float, float -> float", lambda v, kind, a, b: v.constant(kind, 0)),
    "STR": each("float, float -> float", lambda v, kind, a, b: v.constant(kind, 1)),
    "SAD": each("word, word, word -> word", arithmetic.absolute_difference),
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
    | _only_in(("FRAG",), _FRAGMENT)
    | _only_in(("GEOM",), _GEOMETRY)
    | _RETIRED
)

_REASONS = {
    "Vulkan cannot ask an image where its samples lie": "SAMPLE_POS",
    "Vulkan has no bindless handles": "IMG2HND SAMP2HND",
    "Mesa has dropped it": "RCC RFL NRM NRM4 X2D ARA BRA PUSHA POPA CALLNZ IFC BREAKC",
}
REFUSED = {name: reason for reason, names in _REASONS.items() for name in names.split()}
