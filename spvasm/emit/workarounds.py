"""The code with which both front ends step around the driver bugs of `bugs.py`.

Operands and results here are ids. A word is a 32-bit unsigned integer.
"""

from spvasm.emit.bugs import Bug
from spvasm.emit.flow import Loop
from spvasm.emit.function import Function

LOOP_WAS_CUT = "the driver cut a loop short (lavapipe 22 allows an invocation 65535 iterations in all)"


def _word(function: Function, value: int) -> int:
    return function.module.constant(function.module.uint(), value)


def _exact(function: Function, opcode: str, result_type: int, *operands: int) -> int:
    result = function.op(opcode, result_type, *operands)
    function.decorate(result, "NoContraction")
    return result


def opaque_word(function: Function) -> int:
    """In a compute shader, a word below 2^31 whose value no compiler knows."""
    return function.op("OpCompositeExtract", function.module.uint(), function.builtin("NumWorkgroups"), 2)


def add_idle_exit(loop: Loop, opaque: int, number: int) -> None:
    """For `Bug.LOOP_EXIT_VALUE`: an exit at the top of a loop that is never taken.

    With a second exit, the values that outlive the loop pass through phis, and the drivers do keep those.
    `opaque` is as from `opaque_word`. `number` counts the module's loops from 1, so that a compiler cannot
    deduce this test from that of the loop around it.
    """
    module = loop.function.module
    never = loop.function.op("OpIEqual", module.boolean(), opaque, module.constant(module.uint(), -number))
    loop.break_if(never)


def loops_were_cut(function: Function, opaque: int) -> int:
    """For `Bug.LONG_LOOP`: whether this invocation has used up lavapipe 22's 65535 iterations.

    Once it has, the driver leaves every loop after one iteration. So this runs one more loop, whose length
    no compiler knows, and counts. That loop has three iterations because the count of a loop that was cut
    can be one too high.
    """
    module = function.module
    word, boolean = module.uint(), module.boolean()
    zero = function.op("OpShiftRightLogical", word, opaque, _word(function, 31))
    wanted = function.op("OpIAdd", word, zero, _word(function, 3))
    counter = function.variable(word, _word(function, 0))
    with function.loop() as loop:
        count = function.op("OpIAdd", word, function.load(word, counter), _word(function, 1))
        function.store(counter, count)
        loop.break_if(function.op("OpUGreaterThanEqual", boolean, count, wanted))
    return function.op("OpINotEqual", boolean, function.load(word, counter), wanted)


def call_unless_padding(function: Function, body: Function, witness: int | None = None) -> None:
    """For `Bug.PADDING_LANES`: call `body` in the real invocations of a compute shader alone.

    The lanes that pad a workgroup give themselves away by reading zero from all memory. `witness` is a word
    that was read from memory which holds no zero. Without one, this takes a word of workgroup memory.
    """
    module = function.module
    word = module.uint()
    if witness is None:
        scope = _word(function, module.enumerant("Scope", "Workgroup"))
        set_to_one = (module.variable("Workgroup", word), scope, _word(function, 0), _word(function, 1))
        function.op("OpAtomicExchange", word, *set_to_one)
        witness = function.op("OpAtomicExchange", word, *set_to_one)
    with function.if_(function.op("OpINotEqual", module.boolean(), witness, _word(function, 0))):
        function.call(body)


def unsigned_to_float(function: Function, value: int) -> int:
    """OpConvertUToF of a word. For `Bug.UNSIGNED_TO_FLOAT`, in two exact halves: only their sum rounds."""
    module = function.module
    word, real = module.uint(), module.floating()
    if not module.avoids(Bug.UNSIGNED_TO_FLOAT):
        return _exact(function, "OpConvertUToF", real, value)
    high = function.op("OpShiftRightLogical", word, value, _word(function, 16))
    low = function.op("OpBitwiseAnd", word, value, _word(function, 0xFFFF))
    high, low = (_exact(function, "OpConvertSToF", real, half) for half in (high, low))
    scaled = _exact(function, "OpFMul", real, high, module.constant(real, 1 << 16))
    return _exact(function, "OpFAdd", real, scaled, low)


def round_double(function: Function, value: int) -> int:
    """RoundEven of a double. For `Bug.TRUNCATE_DOUBLE`, by adding 2^52, which rounds off the fraction."""
    module = function.module
    double, boolean = module.floating(64), module.boolean()
    if not module.avoids(Bug.TRUNCATE_DOUBLE):
        return function.ext("RoundEven", double, value)
    zero, limit = module.constant(double, 0), module.constant(double, 2.0**52)
    size = function.ext("FAbs", double, value)
    rounded = _exact(function, "OpFSub", double, _exact(function, "OpFAdd", double, size, limit), limit)
    negative = function.op("OpFOrdLessThan", boolean, value, zero)
    signed = function.op("OpSelect", double, negative, function.op("OpFNegate", double, rounded), rounded)
    may_have_fraction = function.op(
        "OpLogicalAnd",
        boolean,
        function.op("OpFOrdLessThan", boolean, size, limit),
        function.op("OpFOrdGreaterThan", boolean, size, zero),
    )
    return function.op("OpSelect", double, may_have_fraction, signed, value)
