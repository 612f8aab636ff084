import random
import re
import struct

import pytest

import spvasm

OPTIONS = ("raw_id", "header", "indent", "offsets", "color")
SMALL = """
OpName %main "my main"
OpName %other "my-main"
OpDecorate %id BuiltIn GlobalInvocationId
%int = OpTypeInt 32 1
%three = OpTypeVector %int 3
%pointer = OpTypePointer Input %three
%less = OpConstant %int -7
%id = OpVariable %pointer Input
%main = OpUndef %int
%other = OpIAdd %int %main %less
%last = OpNot %int %other
"""


def unpack(binary):
    return list(struct.unpack(f"<{len(binary) // 4}I", binary))


def pack(words, order="<"):
    return struct.pack(f"{order}{len(words)}I", *words)


def fault_in(binary):
    with pytest.raises(spvasm.BinaryError) as raised:
        spvasm.disassemble(binary, header=False, indent=False)
    return raised.value


def test_friendly_names():
    assert spvasm.disassemble(spvasm.assemble(SMALL, "spv1.3")).splitlines() == [
        "; SPIR-V",
        "; Version: 1.3",
        "; Generator: Khronos; 0",
        "; Bound: 9",
        "; Schema: 0",
        '               OpName %my_main "my main"',
        '               OpName %my_main_0 "my-main"',
        "               OpDecorate %gl_GlobalInvocationID BuiltIn GlobalInvocationId",
        "        %int = OpTypeInt 32 1",
        "      %v3int = OpTypeVector %int 3",
        "%_ptr_Input_v3int = OpTypePointer Input %v3int",
        "     %int_n7 = OpConstant %int -7",
        "%gl_GlobalInvocationID = OpVariable %_ptr_Input_v3int Input",
        "    %my_main = OpUndef %int",
        "  %my_main_0 = OpIAdd %int %my_main %int_n7",
        "          %8 = OpNot %int %my_main_0",
    ]


def test_options():
    binary = spvasm.assemble("%a = OpTypeBool OpNop")
    listing = spvasm.disassemble(binary, raw_id=True, header=False, indent=False, offsets=True)
    assert listing == f"{'%1 = OpTypeBool':52}; 0x00000014\n{'OpNop':52}; 0x0000001c\n"


def test_a_round_trip_is_exact(sample):
    binary = spvasm.assemble(sample + 'OpName %main "\udcff\r\n\\\\%d"', "spv1.4")
    assert spvasm.assemble(spvasm.disassemble(binary)) == binary
    assert spvasm.assemble(spvasm.disassemble(binary, raw_id=True), preserve_numeric_ids=True) == binary


def test_either_byte_order(sample):
    binary = spvasm.assemble(sample)
    assert spvasm.disassemble(pack(unpack(binary), ">")) == spvasm.disassemble(binary)


def test_colour_adds_only_escapes(sample):
    binary = spvasm.assemble(sample)
    coloured = spvasm.disassemble(binary, color=True, offsets=True)
    assert "\x1b[33m%main\x1b[0m" in coloured
    assert re.sub(r"\x1b.*?m", "", coloured) == spvasm.disassemble(binary, offsets=True)


def test_names_stay_short_however_deep_types_nest():
    types = (f"%t{depth + 1} = OpTypeArray %t{depth} %t{depth}" for depth in range(3000))
    binary = spvasm.assemble("\n".join(["%t0 = OpTypeBool", *types]))
    listing = spvasm.disassemble(binary)
    assert max(map(len, listing.split())) <= 257
    assert spvasm.assemble(listing) == binary


def test_a_long_name_is_kept_unless_it_would_swamp_the_listing():
    def listing(uses):
        text = f'OpName %a "{"x" * 100_000}"\n%a = OpTypeStruct' + " %a" * uses
        return spvasm.disassemble(spvasm.assemble(text))

    assert listing(1).count("x" * 100_000) == 4
    assert listing(60_000).count("x" * 100_000) == 1


@pytest.mark.parametrize(
    ("text", "offset", "line", "message"),
    [
        (
            "%p = OpTypePointer !99 %t",
            0x2C,
            "%2 = OpTypePointer !0x00000063 !0x00000001",
            "unknown StorageClass 99",
        ),
        ("OpStore %t %t !0x8000", 0x30, "OpStore %uint %uint !0x00008000", "unknown MemoryAccess bit 0x8000"),
        ("OpUnknown(9999, 2) 5", 0x24, "OpUnknown(9999, 2) 5", "unknown opcode 9999"),
        ("%t = OpLabel", 0x28, "%uint = OpLabel", "id 1 is defined a second time"),
        ("OpBranch !0", 0x28, "OpBranch !0x00000000", "an id cannot be 0"),
        ("!0x1003E", 0x24, "OpStore", "OpStore needs another operand: an id"),
        ("!0x20000 7", 0x28, "OpNop !0x00000007", "OpNop takes no more operands"),
        ("OpName %t !0x41414141", 0x2C, "OpName %uint !0x41414141", "a string runs past the end"),
        ("!17 !1", 0x24, "!0x00000011 !0x00000001", "a word count of 0"),
        (
            "!0x7000011 !1",
            0x24,
            "OpCapability Shader",
            "the module ends after 3 of this instruction's 1792 words",
        ),
    ],
)
def test_a_bad_word_is_marked_and_the_rest_is_printed(text, offset, line, message):
    fault = fault_in(spvasm.assemble(f"%t = OpTypeInt 32 0\n{text}\nOpReturn"))
    assert fault.offset == offset
    assert message in fault.message
    assert fault.listing.splitlines() == [
        "%uint = OpTypeInt 32 0",
        line,
        f"; error: {fault.message}",
        "OpReturn",
    ]


def test_a_cut_keeps_every_whole_instruction(sample):
    binary = spvasm.assemble(sample)
    listing = spvasm.disassemble(binary, header=False, offsets=True)
    ends = [int(line[-10:], 16) for line in listing.splitlines()][1:]
    for size in set(range(21, len(binary), 3)) - set(ends):
        lines = fault_in(binary[:size]).listing.splitlines()
        assert len([line for line in lines if line[0] != ";"]) >= sum(end <= size for end in ends)
        assert lines[-1].startswith("; error:")


@pytest.mark.parametrize("binary", [b"", b"OpNop" * 9, b"\x03\x02\x23\x07\0\0\1\0"])
def test_what_is_no_module(binary):
    assert fault_in(binary).listing == ""


def test_it_gives_up_on_rubbish():
    fault = fault_in(spvasm.assemble("OpUnknown(9999, 1)\n" * 5000))
    assert fault.listing.count("\n") == 201
    assert "giving up" in fault.listing


def mutated(binary, choose):
    words = unpack(binary)
    place = choose.randrange(1, len(words))
    words[place] = choose.choice(
        [words[place] ^ 1 << choose.randrange(20), choose.randrange(70), choose.choice(words)]
    )
    return pack(words)


def test_mutated_binaries_agree_with_spirv_tools(peer, sample):
    choose, original, accepted = random.Random(1), spvasm.assemble(sample), 0
    for _ in range(3000):
        binary = mutated(original, choose)
        options = {option: choose.random() < 0.5 for option in OPTIONS}
        try:
            listing = spvasm.disassemble(binary, **options)
            accepted += 1
        except spvasm.Error as error:
            # SPIRV-Tools counts a number's words modulo 65536, and so reads integers millions of bits wide.
            if re.search(r"number takes \d{5,} words", error.message):
                continue
            listing = None
        assert listing == peer.disassemble(binary, **options)
    assert 500 < accepted < 2500
