import random
import struct
from pathlib import Path

import pytest

import spvasm
from spvasm import ir
from spvasm.binary import string_words

SAMPLE = spvasm.assemble(Path(__file__).with_name("sample.spvasm").read_text())
SWITCH = """
    OpCapability Shader
    %glsl = OpExtInstImport "GLSL.std.450"
    OpName %main "main"
    %void = OpTypeVoid
    %long = OpTypeInt 64 0
    %signature = OpTypeFunction %void
    %one = OpConstant %long 1
    %main = OpFunction %void None %signature
    %entry = OpLabel
    %least = OpExtInst %long %glsl UMin %one %one
    OpSelectionMerge %end None
    OpSwitch %least %end 5 %end
    %end = OpLabel
    OpReturn
    OpNoLine
    OpFunctionEnd
"""


def test_instructions_are_sorted_into_functions_and_blocks():
    module = ir.parse(spvasm.assemble(SWITCH))
    [function] = module.functions
    assert [block.terminator.op for block in function.blocks] == ["OpSwitch", "OpReturn"]
    assert function.blocks[0].merge.operands[0] == function.blocks[1].id
    assert [each.position for each in module.instructions()] == list(range(16))


def test_ids_are_told_from_literals():
    module = ir.parse(spvasm.assemble(SWITCH))
    places = {each.op: ir.id_places(each, module.definitions()) for each in module.instructions()}
    assert places["OpSwitch"] == [0, 1, 4]
    assert places["OpExtInst"] == [0, 2, 3]
    assert places["OpName"] == [0]
    assert places["OpConstant"] == []


def test_a_declaration_joins_its_section():
    module = ir.parse(spvasm.assemble(SWITCH))
    module.declare(ir.Instruction("OpExtension", None, None, string_words("SPV_KHR_8bit_storage")))
    module.declare(ir.Instruction("OpTypeBool", None, module.new_id(), ()))
    again = ir.parse(ir.write(module))
    assert again.declarations[1].string() == "SPV_KHR_8bit_storage"
    assert again.declarations[-1].op == "OpTypeBool"


@pytest.mark.parametrize("order", "<>")
def test_damaged_modules_come_back_bit_for_bit_or_are_refused(order):
    generator, accepted = random.Random(1), 0
    for _ in range(500):
        words = list(struct.unpack(f"<{len(SAMPLE) // 4}I", SAMPLE))
        for _ in range(generator.randrange(4)):
            words[generator.randrange(1, len(words))] ^= 1 << generator.randrange(20)
        binary = struct.pack(f"{order}{len(words)}I", *words)
        try:
            module = ir.parse(binary)
        except spvasm.Error:
            continue
        assert ir.write(module) == binary
        accepted += 1
    assert accepted > 300


def test_a_scan_finds_what_parsing_gives():
    parsed, scan = ir.parse(SAMPLE), ir.ModuleScan(SAMPLE)
    [function] = parsed.functions
    scanned, instructions = scan.functions[function.id], list(function.instructions())
    assert (scan.declarations, scanned.instructions()) == (parsed.declarations, instructions)
    assert scanned.with_ops({"OpLabel"}) == [block.label for block in function.blocks]
    label, found = function.blocks[1].id, []
    while following := scanned.find(label, found[-1] if found else None):
        found.append(following)
    assert found == [each for each in instructions if label in each.words()]
