"""Reading programs: what is accepted, the errors and their places, and the limits."""

import random
import re
from pathlib import Path

import pytest

import spvasm
from spvasm import tgsi
from vkrunner import casefiles

HEAD = "COMP\nDCL TEMP[0..1]\nDCL BUFFER[0]\nDCL SAMP[0]\nIMM UINT32 {1, 2}\n"
CLEAN = (
    f"{HEAD}  0: UADD TEMP[0].xy, -TEMP[1].wzyx, IMM[0]\n  1: STORE BUFFER[0], TEMP[1], TEMP[0]\n  2: END\n"
)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.lower(),
        CLEAN.replace("\n", " "),
        CLEAN.replace(" ", "\t").replace("\n", "\n\n"),
        re.sub(r"([][,-]|(?<=\])\.)", r" \1 ", CLEAN),
        re.sub(r"\d: ", "7: ", CLEAN),
        CLEAN.replace("\n", " // é\n").replace("IMM U", "/* first */ IMM[0] U"),
        "#define one IMM[0]\n" + CLEAN.replace("IMM[0]", "one"),
    ],
    ids=["windows", "lower case", "one line", "tabs", "spaces", "labels", "comments", "macro"],
)
def test_spelling_does_not_change_the_module(text):
    assert tgsi.translate(text).binary == tgsi.translate(CLEAN).binary


@pytest.mark.parametrize(
    ("immediate", "words"),
    [
        ("FLT32 { 11, -0.5, 1e1, 0x7f800000 }", (0x41300000, 0xBF000000, 0x41200000, 0x7F800000)),
        ("FLT32 { inf, -inf }", (0x7F800000, 0xFF800000, 0, 0)),
        ("UINT32 { 4294967295, 010, 0x10 }", (0xFFFFFFFF, 10, 16, 0)),
        ("INT32 { -2147483648, +1 }", (1 << 31, 1, 0, 0)),
        ("FLT64 { 1.0, -2 }", (0, 0x3FF00000, 0, 0xC0000000)),
        ("UINT64 { 4294967297 }", (1, 1, 0, 0)),
    ],
)
def test_immediates(immediate, words):
    assert tgsi.parse(f"COMP IMM {immediate} END").immediates == [words]


# In each, ^ stands before what the error must point at.
ERRORS = [
    ("^UAD TEMP[0], TEMP[0], TEMP[0]", "unknown opcode 'UAD'; did you mean"),
    ("^UADD TEMP[0], TEMP[0]", "UADD takes 3 operands, not 2"),
    ("^MOV TEMP[0], TEMP[0], TEMP[0]", "MOV takes 2 operands, not 3"),
    ("MOV TEMP[0], ^TEMP[2]", "TEMP[2] is not declared"),
    ("MOV TEMP[0], ^IMM[1]", "IMM[1] is not declared"),
    ("MOV TEMP[0], ^CONST[1][0]", "CONST[1] is not declared"),
    ("MOV TEMP[0], ^TEMP[TEMP[0].x](3)", "no TEMP range is declared as ARRAY(3)"),
    ("MOV TEMP[0], TEMP[1]^.xq", "a swizzle is up to four of"),
    ("MOV TEMP[0], ^TMEP[1]", "did you mean TEMP?"),
    ("MOV TEMP[0], ^|TEMP[1]", "is not an operand"),
    ("MOV TEMP[0], ^BUFFER[0]", "must be a register that holds values"),
    ("MOV ^TEMP[0].yx, TEMP[1]", "its mask lists x, y, z, w in order"),
    ("MOV ^IMM[0], TEMP[1]", "MOV cannot write to IMM"),
    ("MOV ^OUT[0], TEMP[1]", "a compute program has no OUT registers"),
    ("MOV TEMP[0], TEMP[1]^; NOP", "unexpected character ';'"),
    ("MOV TEMP[0],^\u00a0TEMP[1]", "unexpected character '\\xa0'"),
    ("^UADD_SAT TEMP[0], TEMP[0], TEMP[0]", "no floating-point result"),
    ("LOAD TEMP[0], ^TEMP[1], TEMP[1]", "must be memory or an image"),
    ("LOAD TEMP[0], BUFFER[0], TEMP[1], ^COHERANT", "did you mean COHERENT?"),
    ("STORE ^RINPUT, TEMP[0], TEMP[0]", "INPUT is read-only"),
    ("ATOMOR TEMP[0], ^RPRIVATE, TEMP[0], TEMP[0]", "ATOMOR cannot be used on PRIVATE"),
    ("DCL IMAGE[0], 2D, PIPE_FORMAT_R8_UINT ATOMOR TEMP[0], ^IMAGE[0], TEMP[0], TEMP[0]", "an atomic needs"),
    ("DCL IMAGE[0], 2D, PIPE_FORMAT_DXT1_RGB ^LOAD TEMP[0], IMAGE[0], TEMP[0]", "is not a plain UNORM"),
    ("^TEX TEMP[0], TEMP[0], SAMP[0]", "TEX needs a target"),
    ("^TEX TEMP[0], TEMP[0], SAMP[0], BUFFER", "cannot sample a buffer"),
    ("^TXL TEMP[0], TEMP[0], SAMP[0], CUBEARRAY", "has no room"),
    ("^TEX TEMP[0], SV[0], SAMP[0], 2D, SV[0].xyz", "must be an immediate"),
    ("^KILL", "KILL can only stand in a FRAG program, not in COMP"),
    ("^LODQ TEMP[0], TEMP[0], SAMP[0], 2D", "LODQ can only stand in a FRAG program"),
    ("^IMG2HND TEMP[0], IMAGE[0]", "no bindless handles"),
    ("^BRK", "BRK is outside any BGNLOOP or SWITCH"),
    ("^ENDIF", "this ENDIF belongs to nothing"),
    ("^BGNLOOP", "this BGNLOOP has no ENDLOOP"),
    ("UIF TEMP[0] ^ENDLOOP", "expected ENDIF before ENDLOOP"),
    ("UIF TEMP[0] ELSE ^ELSE ENDIF", "already has this ELSE"),
    ("SWITCH TEMP[0] CASE IMM[0].x ^CASE IMM[0].x ENDSWITCH", "already has this CASE"),
    ("SWITCH TEMP[0] CASE ^TEMP[1] ENDSWITCH", "CASE takes an immediate"),
    ("^CAL :3 END BGNSUB ENDSUB", "subroutines start at 2"),
    ("CAL :2 END BGNSUB ^CAL :2 ENDSUB", "recursive"),
    ("DCL ^TEMP[1..2]", "already declared"),
    ("DCL TEMP[2..^99999]", "TEMP indices must be below 8192"),
    ("DCL BUFFER[1..^4000000000]", "BUFFER indices must be below 128"),
    ("DCL SV[1], ^THREADID", "did you mean THREAD_ID?"),
    ("DCL RES[0], ^4D", "unknown target"),
    ("^IMM[5] UINT32 {0}", "must be IMM[1]"),
    ("IMM UINT32 {1, ^4294967296}", "does not fit UINT32"),
    ("IMM UINT32 {^1.5}", "is not a UINT32 number"),
    ("IMM FLT32 {^1e39}", "does not fit FLT32"),
    ("IMM FLT64 ^{1, 2, 3}", "at most 2 numbers"),
    ("PROPERTY ^FS_COORD_ORIGIN UPPER_LEFT", "not a property of a COMP program"),
]


@pytest.mark.parametrize(("marked", "message"), ERRORS, ids=[marked for marked, _ in ERRORS])
def test_error(marked, message):
    with pytest.raises(spvasm.Error) as caught:
        tgsi.translate(f"{HEAD}DCL SV[0], THREAD_ID\n{marked.replace('^', '')}\nEND\n")
    assert message in caught.value.message
    assert (caught.value.line, caught.value.column) == (7, marked.index("^") + 1)


def calls(levels, fan):
    """Each subroutine calls the next `fan` times."""
    size = fan + 2
    chain = "".join(f"BGNSUB {f'CAL :{(level + 1) * size} ' * fan} ENDSUB\n" for level in range(levels))
    return f"{HEAD}{chain}BGNSUB NOP ENDSUB"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "starts with its stage"),
        ("MESH\nEND", "starts with its stage"),
        ("COMP", "has no END"),
        (CLEAN.removesuffix("2: END\n"), "has no END"),
        (calls(60, 2), "with its calls inlined, the program has more than 100000"),
        (calls(5000, 1), "calls nest more than 64"),
        (HEAD + "BGNLOOP " * 100_000, "nest more than 64"),
        (HEAD + "NOP " * 100_001, "more than 100000 instructions"),
        (HEAD + "IMM UINT32 {0} " * 10_000, "more than 8192 immediates"),
        (HEAD + "MOV TEMP[0], " + "TEMP[" * 100_000, "expected a register"),
        (HEAD + "MOV TEMP[0], TEMP[" + "9" * 100_000 + "]", "is not an operand"),
        (HEAD + "IMM UINT32 {" + "9" * 100_000 + "}", "is not a UINT32 number"),
    ],
    ids=lambda value: value if len(value) < 60 else "",
)
def test_refusal(text, message):
    with pytest.raises(spvasm.Error, match=message):
        tgsi.translate(text)


@pytest.mark.parametrize("lockstep", [False, True])
def test_the_deepest_nesting_translates(lockstep):
    nested = HEAD + "UIF TEMP[0] " * 64 + "ENDIF " * 64 + "END"
    for text in (calls(64, 1), nested):
        assert spvasm.reflect(tgsi.translate(text, tgsi.Options(lockstep=lockstep)).binary).entry_points


def test_an_entry_must_start_a_subroutine_or_lie_outside_any():
    text = f"{HEAD}BGNSUB NOP ENDSUB BGNSUB ENDSUB NOP END"
    for entry in (0, 3, 5, 6):
        assert tgsi.translate(text, tgsi.Options(entry=entry)).binary
    for entry in (-1, 1, 2, 7):
        with pytest.raises(
            spvasm.Error, match=f"cannot start at instruction {entry}; subroutines start at 0, 3"
        ):
            tgsi.translate(text, tgsi.Options(entry=entry))


def test_damaged_programs_raise_only_our_error():
    folder = Path(__file__).parents[3] / "cases/gallium/compute"
    names = ("barrier", "sample", "system_values", "resource_indirect", "private", "input_global")
    programs = [
        re.findall(r"\w+|\W", casefiles.load(folder / f"{name}.yaml").shaders[0].source) for name in names
    ]
    chance, words, refused = random.Random(4), [word for program in programs for word in program], 0
    for _ in range(600):
        damaged = list(chance.choice(programs))
        place = chance.randrange(len(damaged))
        damaged[place : place + chance.choice((0, 1, 1, 9))] = chance.sample(words, chance.randrange(2))
        try:
            tgsi.translate("".join(damaged), tgsi.Options(lockstep=place % 2 == 0))
        except spvasm.Error as error:
            refused += 1
            assert error.line
    assert 100 < refused < 600
