"""Removes debug information, other entry points, capabilities, extensions and promises."""

from collections.abc import Sequence

from spvasm import grammar, ir
from vkrunner.triage.reduce.chances import Chances
from vkrunner.triage.reduce.spirv.module import EditedModule, sets_workgroup_size

_DEBUG = frozenset(
    {"OpName", "OpMemberName", "OpSource", "OpSourceContinued", "OpSourceExtension", "OpModuleProcessed"}
    | set(ir.DEBUG_LINES)
)
# A module without these allows a driver no result that it did not allow before.
_PROMISES = frozenset(
    grammar.enumerant("Decoration", name)
    for name in (
        "RelaxedPrecision",
        "NonWritable",
        "NonReadable",
        "Restrict",
        "NoSignedWrap",
        "NoUnsignedWrap",
        "Uniform",
    )
)
_SHADER = grammar.enumerant("Capability", "Shader")


def debug_information(module: EditedModule) -> Chances[str]:
    def is_debug(each: ir.Instruction) -> bool:
        if each.op == "OpExtInst":
            return module.definitions[each.operands[0]].string().startswith("NonSemantic.")
        return each.op in _DEBUG

    return module.offer(
        [each.position for each in module.parsed.instructions() if is_debug(each)], EditedModule.remove_at
    )


def entry_points(module: EditedModule) -> Chances[str]:
    def remove(copy: EditedModule, functions: Sequence[int]) -> None:
        copy.remove(lambda each: each.op == "OpEntryPoint" and each.operands[1] in functions)
        copy.remove(lambda each: each.op.startswith("OpExecutionMode") and each.operands[0] in functions)

    functions = [each.operands[1] for each in module.parsed.declarations if each.op == "OpEntryPoint"]
    return module.offer(functions if len(functions) > 1 else [], remove)


def declarations(module: EditedModule) -> Chances[str]:
    return module.offer(
        [each.position for each in module.parsed.declarations if _can_go(each)], EditedModule.remove_at
    )


def _can_go(declaration: ir.Instruction) -> bool:
    match declaration.op, declaration.operands:
        case "OpCapability", (capability,):
            return capability != _SHADER
        case "OpDecorate", (_, decoration, *_):
            return decoration in _PROMISES or sets_workgroup_size(declaration)
        case "OpMemberDecorate", (_, _, decoration, *_):
            return decoration in _PROMISES
    return declaration.op == "OpExtension"
