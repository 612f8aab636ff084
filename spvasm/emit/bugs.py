"""The driver bugs that the front ends step around.

A case in TGSI or OpenCL C tests its own program, so a bug that only our translation would meet must not fail
it. Code asks `module.avoids(bug)` before it works around one. Unless a comment says otherwise, each bug has a
case in `cases/driver_bugs`, under its name in lower case.
"""

from enum import Enum


class Bug(Enum):
    LONG_LOOP = "lavapipe 22 silently leaves every loop once an invocation has run 65535 iterations in all"
    PADDING_LANES = (
        "lavapipe 22 pads a workgroup's rows to whole vectors, and the padding runs loops and takes part in "
        "subgroup operations"
    )
    LOOP_EXIT_VALUE = (
        "lavapipe 22 and SwiftShader go on recomputing a value for an invocation that has left the loop, "
        "if the loop has one exit"
    )
    LATE_INDEX = "lavapipe 22 can store `a[i++] = x` at the new `i`, if the array is private"
    WIDENED_SIGN = "lavapipe 22 loses the sign when it compares the result of OpSConvert with a constant"
    MERGED_SIGN_BIT = "lavapipe 22 on AVX-512 can get `a & 0x7fffffff | b & 0x80000000` wrong"
    TRUNCATE_DOUBLE = "without AVX-512, lavapipe's Trunc and RoundEven leave a double above 2^24 as it is"
    FOLD_SIGNED_MINIMUM = "SwiftShader folds signed operations on constants by the signedness of their type"
    # Vulkan allows the last two, so they have no case. The source languages do not allow them.
    DROPPED_CONVERSION = "lavapipe 26 drops a conversion to float and back, unless it has NoContraction"
    UNSIGNED_TO_FLOAT = "from 2^31 up, SwiftShader's OpConvertUToF does not always round to nearest"
