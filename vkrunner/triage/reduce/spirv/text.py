"""A module to and from assembly in which every id has a name."""

import re
from collections.abc import Mapping
from dataclasses import replace

import spvasm
from spvasm import grammar, ir
from spvasm.binary import string_words

_ID_OR_SKIPPED = re.compile(r';[^\n]*|"(?:[^"\\]|\\.)*"|%(\w+)', re.DOTALL)
_NAME_LINE = re.compile(r"^OpName .*\n", re.MULTILINE)
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_STEMS = {
    "OpLabel": "block",
    "OpExtInstImport": "extended",
    "OpTypeFunction": "signature",
    "OpTypeStruct": "struct",
    "OpAccessChain": "pointer",
    "OpFunctionParameter": "parameter",
    "OpConstantNull": "null",
    "OpConstantComposite": "composite",
}
# The disassembler names these after what they are, which stays true when a pass changes them.
_SELF_NAMING = re.compile(
    r"OpType(Void|Bool|Int|Float|Vector|Matrix|Array|RuntimeArray|Pointer)|OpConstant(True|False)?"
)


def assemble(text: str, target_env: str | None) -> tuple[bytes, dict[int, str]]:
    """The module, and what the text calls each id."""
    numbers: dict[str, int] = {}

    def numbered(found: re.Match[str]) -> str:
        return f"%{numbers.setdefault(found[1], len(numbers) + 1)}" if found[1] else found[0]

    binary = spvasm.assemble(_ID_OR_SKIPPED.sub(numbered, text), target_env, preserve_numeric_ids=True)
    return binary, {number: name for name, number in numbers.items() if not name.isdecimal()}


def _stem(definition: ir.Instruction, definitions: Mapping[int, ir.Instruction]) -> str:
    op = definition.op
    if op == "OpExtInst" and definitions[definition.operands[0]].string() == "GLSL.std.450":
        op = grammar.table("GLSL.std.450").by_value[definition.operands[1]].name
    return _STEMS.get(op) or _WORD_START.sub("_", op.removeprefix("Op")).lower()


def _names(module: ir.ParsedModule, given: Mapping[int, str]) -> dict[int, str]:
    """An id without a name is called after its opcode."""
    debug_names = {each.operands[0]: each.string(1) for each in module.declarations if each.op == "OpName"}
    for entry in module.declarations:
        if entry.op == "OpEntryPoint":
            debug_names.setdefault(entry.operands[1], entry.string(2))
    names = {}
    definitions = module.definitions()
    for id_, definition in definitions.items():
        if not _SELF_NAMING.fullmatch(definition.op):
            name = given.get(id_) or debug_names.get(id_, "").partition("(")[0]
            if not name and definition.op == "OpVariable" and definition.type in definitions:
                name = debug_names.get(definitions[definition.type].operands[-1], "").lower()  # GLSL's block
            # A number that only told two equal names apart is given anew, so that none is skipped.
            names[id_] = re.sub(r"_\d+$", "", name) or _stem(definition, definitions)
    return names


def disassemble(module: ir.ParsedModule, given: Mapping[int, str]) -> str:
    names = _names(module, given)
    naming = [ir.Instruction("OpName", None, None, (id_, *string_words(name))) for id_, name in names.items()]
    named = replace(module, declarations=naming + module.declarations)
    text = spvasm.disassemble(ir.write(named), header=False, indent=False)
    return "; Version: {}.{}\n".format(*module.version) + _NAME_LINE.sub("", text, count=len(naming))
