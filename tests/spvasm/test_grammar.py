"""Everything in the grammar goes through both tools, and comes out as it does from SPIRV-Tools."""

import itertools
import re

import pytest

import spvasm
from spvasm import grammar
from spvasm.operands import SPECIALIZED_OPERATIONS

PRELUDE = """
%set = OpExtInstImport "{}"
%type = OpTypeInt 32 0
%id = OpUndef %type
"""
SAMPLES = {
    "IdResultType": "%type",
    "IdResult": "",
    **dict.fromkeys(("IdRef", "IdScope", "IdMemorySemantics"), "%id"),
    "LiteralInteger": "16",
    "LiteralFloat": "1.5",
    "LiteralString": '"OpenCL.std"',
    "LiteralContextDependentNumber": "5",
    "LiteralSpecConstantOpInteger": "IAdd %id %id",
    "PairLiteralIntegerIdRef": "1 %id",
    "PairIdRefLiteralInteger": "%id 1",
    "PairIdRefIdRef": "%id %id",
}
OPCODES = grammar.table("Op")
EXTENDED_OPCODES = ("OpExtInst", "OpExtInstWithForwardRefsKHR")
# spirv-dis 2026.2 leaves out the operand of the first, and stops with an internal error at the second's.
# The round trip below covers them.
MISREAD_BY_SPIRV_DIS = ("FPMaxErrorDecorationINTEL", "InitOnDevice")
NUMBERED_SETS = ("NonSemantic.DebugBreak",)
# SPIRV-Tools 2026.4 has these, and 2026.2 does not.
NEWER = re.compile(r"NonSemantic\.DebugPrintf|OpSpecConstantOp %type Untyped")


def operands(kinds, full):
    """One text for these operands: with all that are optional, or with none."""
    texts = []
    for operand in kinds:
        kind = operand.rstrip("?*")
        text = SAMPLES[kind] if kind in SAMPLES else next(enumerants(kind))
        texts += [text] * {"?": full, "*": 2 * full}.get(operand[-1], 1)
    return " ".join(texts)


def enumerants(kind):
    table = grammar.table(kind)
    for name, entry in table.by_name.items():
        yield f"{name} {operands(entry.operands, full=True)}"
    if table.is_mask:
        bits = sorted(table.by_value.values(), key=lambda entry: entry.value)
        names = "|".join(entry.name for entry in reversed(bits))
        yield " ".join([names, *(operands(entry.operands, full=True) for entry in bits)])


def variants(kinds):
    """Each enumerant in each place where an operand takes one, and each enumerant of those in turn."""
    for place, operand in enumerate(kinds):
        kind = operand.rstrip("?*")
        if kind not in SAMPLES:
            entries = grammar.table(kind).by_value.values()
            nested = (f"{entry.name} {text}" for entry in entries for text in variants(entry.operands))
            before, after = operands(kinds[:place], full=True), operands(kinds[place + 1 :], full=False)
            yield from (f"{before} {text} {after}" for text in itertools.chain(enumerants(kind), nested))


def every_text(kinds):
    return dict.fromkeys([operands(kinds, full=False), operands(kinds, full=True), *variants(kinds)])


def core_modules():
    for name, entry in OPCODES.by_name.items():
        if name not in EXTENDED_OPCODES:
            head = f"%result = {name}" if "IdResult" in entry.operands else name
            yield from (f"{PRELUDE.format('DebugInfo')}{head} {text}" for text in every_text(entry.operands))
    for name in SPECIALIZED_OPERATIONS:
        text = operands(OPCODES.by_name[f"Op{name}"].operands[2:], full=True)
        yield f"{PRELUDE.format('DebugInfo')}%result = OpSpecConstantOp %type {name} {text}"


def extended_modules():
    for listed in grammar.extended_sets():
        prelude = PRELUDE.format(f"{listed}100" if listed.endswith(".") else listed)
        for (name, entry), opcode in itertools.product(
            grammar.table(listed).by_name.items(), EXTENDED_OPCODES
        ):
            head = f"%result = {opcode} %type %set {entry.value if listed in NUMBERED_SETS else name}"
            yield from (f"{prelude}{head} {text}" for text in every_text(entry.operands))


def known_to(peer, texts):
    return (text for text in texts if peer.version >= (2026, 4) or not NEWER.search(text))


def assemble(text, **options):
    try:
        return spvasm.assemble(text, **options)
    except spvasm.Error:
        return None


@pytest.mark.parametrize(("modules", "least"), [(core_modules, 3000), (extended_modules, 1500)])
def test_all_agree_with_spirv_tools(peer, modules, least):
    accepted = 0
    for text in known_to(peer, modules()):
        binary = assemble(text)
        assert binary == peer.assemble(text), text
        if binary:
            accepted += 1
            if not any(name in text for name in MISREAD_BY_SPIRV_DIS):
                assert spvasm.disassemble(binary) == peer.disassemble(binary), text
    assert accepted > least


@pytest.mark.parametrize("modules", [core_modules, extended_modules])
def test_an_operand_more_or_less_is_judged_alike(peer, modules):
    for text in known_to(peer, modules()):
        for changed in (f"{text} %id", f"{text} 1", text.rsplit(None, 1)[0]):
            assert assemble(changed, on_warning=print) == peer.assemble(changed), changed


@pytest.mark.parametrize("modules", [core_modules, extended_modules])
def test_all_survive_a_round_trip(modules):
    refused = set()
    for text in modules():
        if binary := assemble(text):
            assert spvasm.assemble(spvasm.disassemble(binary)) == binary, text
        else:
            refused.add(next(word for word in text.splitlines()[-1].split() if word.startswith("Op")))
    # A width that its encoding forbids, and the masks that spirv-as takes one bit of.
    assert refused <= {"OpTypeFloat", "OpCooperativeMatrixLoadTensorNV", "OpCooperativeMatrixStoreTensorNV"}


def test_the_same_opcodes_are_specializable(peer):
    for entry in OPCODES.by_value.values():
        if entry.operands[:1] == ("IdResultType",) and entry.name not in EXTENDED_OPCODES:
            text = f"%result = OpSpecConstantOp %type {entry.name[2:]} {operands(entry.operands[2:], True)}"
            text = PRELUDE.format("DebugInfo") + text
            for known in known_to(peer, [text]):
                assert assemble(known) == peer.assemble(known), known


def test_debug_printf_is_read_by_name_or_number_and_written_by_name():
    text = PRELUDE.format("NonSemantic.DebugPrintf") + "%result = OpExtInst %type %set {} %id %id"
    binary = spvasm.assemble(text.format("DebugPrintf"))
    assert binary == spvasm.assemble(text.format(1))
    assert spvasm.disassemble(binary, raw_id=True).endswith("%4 = OpExtInst %2 %1 DebugPrintf %3 %3\n")


@pytest.mark.parametrize("target_env", spvasm.TARGET_ENVS)
def test_environments_admit_the_same_opcodes(peer, target_env):
    for entry in OPCODES.by_value.values():
        if not entry.capabilities and entry.name not in EXTENDED_OPCODES:
            head = f"%result = {entry.name}" if "IdResult" in entry.operands else entry.name
            text = f"{PRELUDE.format('DebugInfo')}{head} {operands(entry.operands, full=False)}"
            assert assemble(text, target_env=target_env) == peer.assemble(text, target_env), text


def test_generators_have_the_same_names(peer):
    module = spvasm.assemble("")
    for tool in [*grammar.table("Generator").by_value, 999]:
        binary = module[:8] + (tool << 16 | 3).to_bytes(4, "little") + module[12:]
        assert spvasm.disassemble(binary) == peer.disassemble(binary)


def test_look_ups():
    assert grammar.opcode("OpIAdd") == 128
    assert grammar.opcode("OpDecorateStringGOOGLE") == grammar.opcode("OpDecorateString") == 5632
    assert grammar.enumerant("StorageClass", "Function") == 7
    assert grammar.enumerant("MemoryAccess", "Volatile|Nontemporal") == 5
    assert grammar.extended("GLSL.std.450", "Sqrt") == 31
    assert grammar.extended("NonSemantic.Shader.DebugInfo.100", "DebugSource") == 35
    assert grammar.extended("NonSemantic.DebugPrintf", "DebugPrintf") == 1
    with pytest.raises(spvasm.Error, match=r"unknown StorageClass 'Funtion'; did you mean Function\?"):
        grammar.enumerant("StorageClass", "Funtion")
