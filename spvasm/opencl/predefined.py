"""The macros and constants that every OpenCL C program sees. The numbers are from Khronos's headers."""

import math

from spvasm.opencl.options import Options

NORMALIZED, ADDRESS_MASK, NEAREST, LINEAR = 1, 0xE, 0x10, 0x20
ADDRESS_MODES = {"NONE": 0, "CLAMP_TO_EDGE": 2, "CLAMP": 4, "REPEAT": 6, "MIRRORED_REPEAT": 8}
LOCAL_FENCE, GLOBAL_FENCE, IMAGE_FENCE = 1, 2, 4
MEMORY_ORDERS = {"relaxed": 0, "acquire": 2, "release": 3, "acq_rel": 4, "seq_cst": 5}
MEMORY_SCOPES = {
    "work_item": 0,
    "work_group": 1,
    "device": 2,
    "all_svm_devices": 3,
    "all_devices": 3,
    "sub_group": 4,
}
ENUMERATORS = {f"memory_order_{name}": value for name, value in MEMORY_ORDERS.items()}
ENUMERATORS |= {f"memory_scope_{name}": value for name, value in MEMORY_SCOPES.items()}

_ORDERS = "R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx"
_DATA_TYPES = """SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555
    UNORM_INT_101010 SIGNED_INT8 SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 UNSIGNED_INT32
    HALF_FLOAT FLOAT"""
CHANNEL_ORDERS = {name: value for value, name in enumerate(_ORDERS.split(), 0x10B0)}
CHANNEL_DATA_TYPES = {name: value for value, name in enumerate(_DATA_TYPES.split(), 0x10D0)}

_EXTENSIONS = """fp16 fp64 byte_addressable_store 3d_image_writes int64_base_atomics int64_extended_atomics
    global_int32_base_atomics global_int32_extended_atomics local_int32_base_atomics
    local_int32_extended_atomics"""
# Defined from OpenCL C 2.0 on.
_LATER_EXTENSIONS = "subgroups subgroup_shuffle subgroup_shuffle_relative"
_FEATURES = """images 3d_image_writes read_write_images fp64 int64 subgroups work_group_collective_functions
    atomic_order_acq_rel atomic_scope_device"""
_MATH = {
    "E": math.e,
    "LOG2E": 1.4426950408889634,
    "LOG10E": 0.4342944819032518,
    "LN2": 0.6931471805599453,
    "LN10": 2.302585092994046,
    "PI": math.pi,
    "PI_2": math.pi / 2,
    "PI_4": math.pi / 4,
    "1_PI": 0.3183098861837907,
    "2_PI": 0.6366197723675814,
    "2_SQRTPI": 1.1283791670955126,
    "SQRT2": math.sqrt(2),
    "SQRT1_2": math.sqrt(0.5),
}


def _float_limits(prefix: str, suffix: str, digits: int, top: int) -> dict[str, object]:
    largest, smallest = math.ldexp(1 - 2**-digits, top), 2.0 ** (2 - top)
    limits = {
        "DIG": int((digits - 1) * math.log10(2)),
        "MANT_DIG": digits,
        "MAX_10_EXP": int(math.log10(largest)),
        "MAX_EXP": top,
        "MIN_10_EXP": f"({int(math.log10(smallest))})",
        "MIN_EXP": f"({3 - top})",
        "RADIX": 2,
        "MAX": largest.hex() + suffix,
        "MIN": smallest.hex() + suffix,
        "EPSILON": f"0x1p{1 - digits}{suffix}",
    }
    return {f"{prefix}_{name}": value for name, value in limits.items()}


_EXECUTION = "__kernel __attribute__((work_group_size_hint(X, 1, 1))) __attribute__((vec_type_hint(type)))"
_VALUES: dict[str, object] = {
    **{f"CL_VERSION_{version // 100}_{version // 10 % 10}": version for version in (100, 110, 120, 200, 300)},
    "__ENDIAN_LITTLE__": 1,
    "__IMAGE_SUPPORT__": 1,
    "VULKAN": 100,
    **{f"cl_khr_{name}": 1 for name in _EXTENSIONS.split()},
    "kernel_exec(X, type)": _EXECUTION,
    "__kernel_exec(X, type)": _EXECUTION,
    "__FILE__": '"kernel.cl"',
    "NULL": 0,
    "CHAR_BIT": 8,
    **{
        f"{name}_MAX": (1 << bits) - 1
        for name, bits in (("CHAR", 7), ("SCHAR", 7), ("SHRT", 15), ("INT", 31))
    },
    **{f"{name}_MIN": f"(-{name}_MAX - 1)" for name in ("CHAR", "SCHAR", "SHRT", "INT", "LONG")},
    "UCHAR_MAX": 255,
    "USHRT_MAX": 65535,
    "UINT_MAX": "0xffffffffU",
    "LONG_MAX": "0x7fffffffffffffffL",
    "ULONG_MAX": "0xffffffffffffffffUL",
    **_float_limits("HALF", "h", 11, 16),
    **_float_limits("FLT", "f", 24, 128),
    **_float_limits("DBL", "", 53, 1024),
    "MAXFLOAT": "FLT_MAX",
    "INFINITY": "(1.0f / 0.0f)",
    "HUGE_VALF": "INFINITY",
    "HUGE_VAL": "(1.0 / 0.0)",
    "NAN": "(0.0f / 0.0f)",
    "FP_ILOGB0": "INT_MIN",
    "FP_ILOGBNAN": "INT_MAX",
    **{
        f"M_{name}{ending}": f"{value!r}{suffix}"
        for name, value in _MATH.items()
        for ending, suffix in (("", ""), ("_F", "f"), ("_H", "h"))
    },
    "CLK_LOCAL_MEM_FENCE": LOCAL_FENCE,
    "CLK_GLOBAL_MEM_FENCE": GLOBAL_FENCE,
    "CLK_IMAGE_MEM_FENCE": IMAGE_FENCE,
    "ATOMIC_VAR_INIT(value)": "(value)",
    "ATOMIC_FLAG_INIT": 0,
    "CLK_NORMALIZED_COORDS_FALSE": 0,
    "CLK_NORMALIZED_COORDS_TRUE": NORMALIZED,
    "CLK_FILTER_NEAREST": NEAREST,
    "CLK_FILTER_LINEAR": LINEAR,
    **{f"CLK_ADDRESS_{name}": value for name, value in ADDRESS_MODES.items()},
    **{f"CLK_{name}": value for name, value in (CHANNEL_ORDERS | CHANNEL_DATA_TYPES).items()},
}
_MACROS = {name: str(value) for name, value in _VALUES.items()}


def predefined_macros(options: Options) -> dict[str, str]:
    macros = dict(_MACROS)
    macros["__OPENCL_C_VERSION__"] = str(options.standard)
    macros["__OPENCL_VERSION__"] = str(max(options.standard, 120))
    if options.standard >= 200:
        macros |= {f"cl_khr_{name}": "1" for name in _LATER_EXTENSIONS.split()}
        macros |= {f"__opencl_c_{name}": "1" for name in _FEATURES.split()}
    for name in options.undefines:
        macros.pop(name, None)
    return macros
