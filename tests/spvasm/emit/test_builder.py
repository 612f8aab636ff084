"""The builder's modules, validated and run."""

import math

import numpy as np
import pytest

import spvasm
from spvasm.emit import FloatControls, Module, declare_float_controls
from vkrunner.model.outcome import Status

CASE = """
shaders: {{main: {{spirv: {{file: built.spv}}}}}}
buffers: {{out: {{type: u32, count: 8}}}}
steps:
  - dispatch: {{groups: 1, bind: {{0: out}}}}
  - expect: {{of: out, equals: {}}}
"""


class Kernel:
    """Eight invocations; `result` starts as 0 and ends in the buffer."""

    def __init__(self, version=(1, 3)):
        self.module = Module(version)
        self.uint = self.module.uint()
        self.main = self.module.function()
        self.index = self.main.builtin("LocalInvocationIndex", self.uint)
        self.result = self.main.variable(self.uint, self.number(0))

    def number(self, value):
        return self.module.constant(self.uint, value)

    def below(self, value, limit):
        return self.main.op("OpULessThan", self.module.boolean(), value, limit)

    def add(self, variable, value):
        total = self.main.op("OpIAdd", self.uint, self.main.load(self.uint, variable), value)
        self.main.store(variable, total)
        return total

    def check(self, run_text, expected):
        out = self.module.storage_buffer(self.uint, 4, 0)
        self.main.store(self.main.element(out, self.uint, self.index), self.main.load(self.uint, self.result))
        self.module.entry_point(self.main, local_size=(8, 1, 1))
        outcome = run_text(CASE.format(expected), files={"built.spv": self.module.binary()})
        assert outcome.status == Status.PASS, outcome.message


@pytest.mark.parametrize("version", [(1, 0), (1, 3), (1, 5)])
def test_if_and_phi(run_text, version):
    kernel = Kernel(version)
    main = kernel.main
    with main.if_(kernel.below(kernel.index, kernel.number(3))) as branch:
        taken = (kernel.number(10), main.block)
        branch.otherwise()
        other = (kernel.index, main.block)
    main.store(kernel.result, main.phi(kernel.uint, [taken, other]))
    kernel.check(run_text, [10, 10, 10, 3, 4, 5, 6, 7])


def test_loop_with_continue_and_a_test_at_its_end(run_text):
    kernel = Kernel()
    main, counter = kernel.main, kernel.main.variable(kernel.uint, kernel.number(0))
    with main.loop() as loop:
        loop.break_unless(kernel.below(main.load(kernel.uint, counter), kernel.number(6)))
        with main.if_(kernel.below(main.load(kernel.uint, counter), kernel.number(2))):
            loop.continue_()
        kernel.add(kernel.result, kernel.number(1))
        loop.continuing()
        loop.repeat_if(kernel.below(kernel.add(counter, kernel.number(1)), kernel.index))
    kernel.check(run_text, [0, 0, 0, 1, 2, 3, 4, 4])


def test_switch_falls_through(run_text):
    kernel = Kernel()
    with kernel.main.switch(kernel.index) as switch:
        switch.case([1, 2])
        kernel.add(kernel.result, kernel.number(1))
        switch.case(default=True)
        kernel.add(kernel.result, kernel.number(10))
        switch.break_()
        switch.case([5])
        kernel.add(kernel.result, kernel.number(100))
    kernel.check(run_text, [10, 11, 11, 10, 10, 100, 10, 10])


def test_unreachable_code_is_dropped(run_text):
    kernel = Kernel()
    helper = kernel.module.function(kernel.uint, [kernel.uint])
    with helper.loop():
        with helper.if_(kernel.module.constant(kernel.module.boolean(), True)) as branch:
            helper.return_(helper.ext("UMax", kernel.uint, helper.parameters[0], kernel.number(4)))
            branch.otherwise()
            helper.return_(kernel.number(0))
        with helper.loop() as inner, helper.switch(helper.parameters[0]) as switch:
            switch.case([0])
            helper.decorate(helper.op("OpNot", kernel.uint, helper.parameters[0]), "RelaxedPrecision")
            inner.break_()
    kernel.main.store(kernel.result, kernel.main.call(helper, kernel.index))
    kernel.check(run_text, [4, 4, 4, 4, 4, 5, 6, 7])
    assert "OpNot" not in spvasm.disassemble(kernel.module.binary())


def test_types_and_constants_are_shared_unless_they_differ():
    module = Module()
    real = module.floating()
    assert module.constant(real, 1) == module.constant(module.floating(32), 1.0)
    assert module.constant(real, 0.0) != module.constant(real, -0.0)
    assert module.constant(real, 1e39) == module.constant(real, math.inf)
    assert module.array(real, 4, stride=16) == module.array(real, 4, stride=16) != module.array(real, 4)
    assert module.struct([real], [0], block=True) != module.struct([real])


@pytest.mark.parametrize(
    ("make", "value", "text"),
    [
        (lambda module: module.integer(16), -2, "%short -2"),
        (lambda module: module.uint(8), -1, "%uchar 255"),
        (lambda module: module.integer(64), -(1 << 40), "%long -1099511627776"),
        (lambda module: module.floating(16), 1.5, "%half 0x1.8p+0"),
        (lambda module: module.vector(module.floating(64), 2), np.float64(0.25), "%double 0.25"),
    ],
)
def test_literals(make, value, text):
    module = Module()
    module.constant(make(module), value)
    assert f"OpConstant {text}\n" in spvasm.disassemble(module.binary())


def test_capabilities_are_recorded_on_use():
    module = Module()
    main, uint = module.function(), module.uint()
    module.floating(64)
    module.image(uint, "1D", storage=True, format="R8ui")
    main.builtin("SubgroupEqMask", module.vector(uint, 4))
    main.op("OpGroupNonUniformElect", module.boolean(), module.constant(uint, 3))
    module.entry_point(main, local_size=(1, 1, 1))
    declared = spvasm.reflect(module.binary()).capabilities - {"GroupNonUniform"}
    assert declared == {
        "Shader",
        "Float64",
        "Image1D",
        "StorageImageExtendedFormats",
        "GroupNonUniformBallot",
    }


def test_an_unknown_name_is_our_error():
    with pytest.raises(spvasm.Error, match="did you mean OpIAdd"):
        Module().function().op("OpIAd", 1)


def float_modes(opcode, widths, supported):
    module = Module()
    main = module.function()
    for bits in widths:
        real = module.floating(bits)
        one = module.constant(real, 1)
        if opcode:
            main.op(opcode, real if opcode == "OpFAdd" else module.boolean(), one, one)
    module.entry_point(main, local_size=(1, 1, 1))
    declare_float_controls(module, main, FloatControls.of_device(supported))
    modes = spvasm.reflect(module.binary()).entry_points[0].modes
    return [sorted(modes.get(name, ())) for name in ("RoundingModeRTE", "SignedZeroInfNanPreserve")]


ROUNDS = {bits: f"shaderRoundingModeRTEFloat{bits}" for bits in (16, 32, 64)}
KEEPS_NAN = "shaderSignedZeroInfNanPreserveFloat32"
INDEPENDENT, PARTLY_INDEPENDENT = "roundingModeIndependence.all", "roundingModeIndependence.32_bit_only"


@pytest.mark.parametrize(
    ("opcode", "widths", "supported", "expected"),
    [
        ("OpFAdd", [32], [], [[], []]),
        ("OpFAdd", [32], [*ROUNDS.values(), KEEPS_NAN, INDEPENDENT], [[32], [32]]),
        ("OpFOrdLessThan", [32], [*ROUNDS.values(), KEEPS_NAN, INDEPENDENT], [[], [32]]),
        (None, [32], [*ROUNDS.values(), KEEPS_NAN, INDEPENDENT], [[], []]),
        ("OpFAdd", [32], [*ROUNDS.values()], [[16, 32, 64], []]),
        ("OpFAdd", [64], [*ROUNDS.values(), PARTLY_INDEPENDENT], [[16, 64], []]),
        ("OpFAdd", [32, 64], [ROUNDS[32], PARTLY_INDEPENDENT], [[32], []]),
        ("OpFAdd", [32, 64], [ROUNDS[32]], [[], []]),
    ],
)
def test_float_controls_follow_the_device_and_the_code(opcode, widths, supported, expected):
    assert float_modes(opcode, widths, supported) == expected


def test_a_line_stays_in_force_in_later_blocks():
    module = Module()
    main = module.function()
    main.line("k.h", 7)
    main.line("k.h", 7)
    with main.if_(module.constant(module.boolean(), True)):
        pass
    module.entry_point(main, local_size=(1, 1, 1))
    listing = spvasm.disassemble(module.binary())
    assert listing.count('OpString "k.h"') == 1
    assert listing.count("OpLine") == listing.count("OpLabel") == 3
