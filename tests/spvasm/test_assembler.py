import random
import re
import struct
import subprocess
import sys

import pytest

import spvasm
from spvasm.errors import MAX_BYTES

ODD_WORDS = r"""
    !0 !1 !0x10000 !-1 = % %1 %01 %0 %4294967295 %a.b , ( ) ; \ 0 -0 010 -1 1.5 4294967296 64
    None Aligned|Volatile Volatile| OpUnknown(17,2) OpUnknown(12,7) OpNop OpIAdd IAdd Op Sqrt 31
    "" "a\"" "a""b" "x;y" "é%s" "NonSemantic.X" " \"
"""
ODD_TOKENS = [*ODD_WORDS.split(), 'a"b c"', '"a\nb"', "\v", "\xa0", "\r", "\n", "\0"]


def words(text, **options):
    binary = spvasm.assemble(text, on_warning=lambda _: None, **options)
    return list(struct.unpack(f"<{len(binary) // 4}I", binary))


def test_a_whole_module():
    assert words("%f = OpTypeFloat 32\n%v = OpLoad %f %p Aligned|Volatile 4\nOpStore %p %v") == [
        *(0x07230203, 0x10600, 0, 4, 0),
        *(3 << 16 | 22, 1, 32),
        *(6 << 16 | 61, 1, 2, 3, 3, 4),
        *(3 << 16 | 62, 3, 2),
    ]


@pytest.mark.parametrize(
    ("text", "body"),
    [
        ("%r = OpUndef %t", [3 << 16 | 1, 1, 2]),
        ('OpName %a "abcd"', [4 << 16 | 5, 1, 0x64636261, 0]),
        ('OpName %a "\\"\\\\\\n"', [3 << 16 | 5, 1, 0x6E5C22]),
        ('OpName %a ";\r\n" ; "', [3 << 16 | 5, 1, 0x0A0D3B]),
        ('OpName %a "\xa0"', [3 << 16 | 5, 1, 0xA0C2]),
        ('OpName %a "\udcff"', [3 << 16 | 5, 1, 0xFF]),
        ('!0x20011 1 %a "a" -1 1.0', [0x20011, 1, 1, 0x61, 0xFFFFFFFF, 0x3F800000]),
        ("%r = OpIAdd !7 %a 9", [5 << 16 | 128, 7, 1, 2, 9]),
        ("OpCapability Shader !5", [2 << 16 | 17, 1, 5]),
        ("OpStore %a %a\n!5", [4 << 16 | 62, 1, 1, 5]),
        ("OpUnknown(999, 3) %a 7 OpNop", [3 << 16 | 999, 1, 7, 1 << 16]),
    ],
)
def test_encodings(text, body):
    assert words(text)[5:] == body


@pytest.mark.parametrize(
    ("text", "target_env", "minor"),
    [
        ("", None, 6),
        ("", "vulkan1.1", 3),
        ("; SPIR-V\r\n\n  ; Version: 1.2\r\nOpNop", None, 2),
        ("; Version: 1.2", "spv1.4", 4),
        ("; Version: 1.23", None, 6),
        ("OpNop\n; Version: 1.2", None, 6),
    ],
)
def test_version(text, target_env, minor):
    assert words(text, target_env=target_env)[1] == 0x10000 | minor << 8


def test_numeric_ids_are_preserved_and_names_fill_the_gaps():
    assert words("%a = OpTypeStruct %1 %b %9 %3 %c", preserve_numeric_ids=True)[3:] == [
        *(10, 0),
        *(7 << 16 | 30, 2, 1, 4, 9, 3, 5),
    ]


def test_layout_does_not_matter(sample):
    expected = spvasm.assemble(sample)
    tokens = [token for token in re.findall(r'"(?:[^"\\]|\\.)*"|;.*|\S+', sample) if token[0] != ";"]
    for gap in (" ", "\n", "\t\r\n", ';"\n'):
        assert spvasm.assemble(gap.join(tokens)) == expected
    assert spvasm.assemble(sample.replace("\n", "\r\n\r\n").replace("  ", "\t")) == expected


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("%a = OpIAd %t %b %c", 6, "unknown opcode 'OpIAd'; did you mean OpIAdd?"),
        ("opNop", 1, "did you mean OpNop?"),
        ("OpCapability Shadr", 14, "unknown Capability 'Shadr'; did you mean Shader?"),
        ("OpStore %t %t Volatile|Alined 4", 15, "did you mean Aligned?"),
        ("%a = OpExtInst %t %set sqrt %b", 24, "unknown GLSL.std.450 instruction 'sqrt'; did you mean Sqrt?"),
        ("%a = OpExtInst %t %t Sqrt %b", 22, "must be an OpExtInstImport"),
        ('%a = OpExtInstImport "GLSL.std.460"', 22, "did you mean GLSL.std.450?"),
        ("%a = OpSpecConstantOp %t IAd", 26, "did you mean IAdd?"),
        ("%a = OpSpecConstantOp %t OpIAdd %b %c", 25, "such as IAdd (without Op)"),
        ("%a = OpIAdd %t %b", 18, "OpIAdd needs another operand: an id"),
        ("OpDecorate %t Offset", 21, "OpDecorate needs another operand: an integer"),
        ("OpDecorate %t Offset Offset", 22, "expected an integer, not 'Offset'"),
        ("%a = OpNot %t %b %c", 18, "OpNot takes no more operands"),
        ("%a = OpNot %t b", 15, "expected an id"),
        ("%a.b = OpLabel", 1, "only letters, digits and underscores"),
        ("%a=OpLabel", 1, "needs a space on each side"),
        ("%a= OpLabel", 1, "needs a space on each side"),
        ("%a OpLabel", 3, "expected = after the result"),
        ("%a = IAdd %t %b %c", 6, "did you mean OpIAdd?"),
        ("%a = OpNot %t, %b", 14, "operands are separated by spaces"),
        ("// remark", 1, "a comment begins with ;"),
        ("%a = OpStore %b %c", 1, "OpStore has no result"),
        ("OpLabel", 1, "write %name = OpLabel"),
        ("%t = OpTypeVoid", 1, "already names a type"),
        ("%a = OpConstant %later 1", 24, "defined above it"),
        ("%a = OpConstant %t 4294967296", 20, "does not fit in a 32-bit unsigned integer"),
        ("%a = OpTypeFloat 32 BFloat16KHR", 18, "BFloat16KHR is 16 bits wide"),
        ("OpSwitch %t %a 1 %b", 16, "the selector of OpSwitch"),
        ('OpName %t "abc', 11, "never closed"),
        ("OpCapability !1 Shader", 17, "can follow a raw word"),
        ("OpUnknown(1, 3) 5", 18, "takes 2 operands, not 1"),
        ("%a = OpCopyLogical %t %b", 6, "OpCopyLogical needs SPIR-V 1.4, but the target is SPIR-V 1.3"),
    ],
)
def test_errors_say_where_and_why(text, column, message):
    before = '%set = OpExtInstImport "GLSL.std.450"\n%t = OpTypeInt 32 0\n\n'
    with pytest.raises(spvasm.Error, match=re.escape(message)) as raised:
        spvasm.assemble(before + text, "vulkan1.1")
    assert (raised.value.line, raised.value.column) == (4, column)
    assert str(raised.value).endswith(f"\n  {text}\n  {' ' * (column - 1)}^")


def test_an_undefined_id_draws_a_warning(sample):
    warnings = []
    spvasm.assemble(sample, on_warning=warnings.append)
    assert not warnings
    with pytest.warns(UserWarning, match=r"2:16: %flaot is used but never defined; did you mean %float\?"):
        spvasm.assemble("%float = OpTypeFloat 32\n%one = OpUndef %flaot\n%two = OpUndef %flaot")


def test_text_after_a_nul_is_not_dropped_in_silence():
    with pytest.warns(UserWarning, match="2:3: all that follows this NUL byte is ignored"):
        assert spvasm.assemble("OpNop\n  \0OpReturn") == spvasm.assemble("OpNop\0")


def test_an_excerpt_cannot_drive_the_terminal():
    with pytest.raises(spvasm.Error) as raised:
        spvasm.assemble("Op\x1b[2J\udcff")
    assert raised.value.excerpt() == "\n  Op?[2J?\n  ^"


def test_warnings_are_few():
    warnings = []
    spvasm.assemble("".join(f"OpBranch %{number}\n" for number in range(500)), on_warning=warnings.append)
    assert len(warnings) == 20
    assert "480 more" in warnings[-1].message


def test_limits():
    assert len(words("%s = OpTypeStruct" + " %s" * 65533)) == 5 + 65535
    with pytest.raises(spvasm.Error, match="an instruction can have 65535"):
        spvasm.assemble("%s = OpTypeStruct" + " %s" * 65534)
    with pytest.raises(spvasm.Error, match="128 MiB"):
        spvasm.assemble(" " * (MAX_BYTES + 1))


def test_lines_across_the_chunks_of_a_large_text():
    line = 'OpName %a "x\ny"' + " " * 1000 + "\n"
    assert words(line * 3000)[5:] == [3 << 16 | 5, 1, 0x790A78] * 3000


def mutated(text, choose):
    pieces = re.split(r"(\s+)", text)
    for _ in range(choose.randint(1, 2)):
        place = choose.randrange(0, len(pieces) - 1, 2)
        token = choose.choice([choose.choice(ODD_TOKENS), choose.choice(pieces[::2])])
        old = pieces[place]
        pieces[place] = choose.choice([token, f"{old} {token}", old + token, "", f"{old}\n"])
    return "".join(pieces)


def test_mutated_text_agrees_with_spirv_tools(peer, sample):
    choose, accepted = random.Random(1), 0
    for _ in range(3000):
        text, preserve = mutated(sample, choose), choose.random() < 0.2
        try:
            binary = spvasm.assemble(text, preserve_numeric_ids=preserve, on_warning=lambda _: None)
            accepted += 1
        except spvasm.Error:
            binary = None
        assert binary == peer.assemble(text, preserve_numeric_ids=preserve), text
    assert 500 < accepted < 2500


def test_assembling_imports_nothing_heavy():
    program = """import sys
before = set(sys.modules)
import spvasm
spvasm.disassemble(spvasm.assemble("OpCapability Shader"))
print(*sorted({"numpy", "re", "typing", "vkrunner"} & (set(sys.modules) - before)))"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout == b"\n"
