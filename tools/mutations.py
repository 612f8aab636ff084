"""The small changes that `mutate_suite.py` makes to a SPIR-V module.

Siblings are opcodes, extended instructions or enumerants that can stand in each other's place. Each string
below is one family of siblings. A family is complete, even where few inputs tell two of its members apart
(OpFOrdLessThan and OpFUnordLessThan). The validator drops the mutants whose types do not fit.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import spvasm
from spvasm import grammar, ir
from spvasm.ir import Instruction
from spvasm.operands import SPECIALIZED_OPERATIONS

_MARK = re.compile(r";\s*under test\s*$", re.MULTILINE)

_ORDERINGS = ("LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual")
_REDUCTIONS = (
    "IAdd IMul SMin UMin SMax UMax BitwiseAnd BitwiseOr BitwiseXor",
    "FAdd FMul FMin FMax",
    "LogicalAnd LogicalOr LogicalXor",
)
_OPCODES = (
    "IAdd ISub IMul UDiv SDiv UMod SRem SMod",
    "BitwiseAnd BitwiseOr BitwiseXor",
    "ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic",
    "SNegate Not BitCount BitReverse",
    "BitFieldSExtract BitFieldUExtract",
    "IAddCarry ISubBorrow UMulExtended SMulExtended",
    "SDot UDot SUDot",
    "SDotAccSat UDotAccSat SUDotAccSat",
    "IEqual INotEqual " + " ".join(sign + name for sign in "SU" for name in _ORDERINGS),
    "LogicalAnd LogicalOr LogicalEqual LogicalNotEqual",
    "LogicalNot CopyObject",
    "Any All",
    "FAdd FSub FMul FDiv FRem FMod",
    "FNegate QuantizeToF16 CopyObject",
    " ".join(kind + name for kind in ("FOrd", "FUnord") for name in ("Equal", "NotEqual", *_ORDERINGS)),
    "IsNan IsInf",
    "SConvert UConvert FConvert ConvertSToF ConvertUToF ConvertFToS ConvertFToU Bitcast",
    "Transpose CopyObject",
    "PtrEqual PtrNotEqual",
    "ImageSampleExplicitLod ImageSampleProjExplicitLod",
    "ImageSampleDrefExplicitLod ImageSampleProjDrefExplicitLod",
    "ConstantTrue ConstantFalse",
    "SpecConstantTrue SpecConstantFalse",
    *(
        " ".join("Atomic" + name for name in names.split())
        for names in (
            "IAdd ISub SMin UMin SMax UMax And Or Xor Exchange FAddEXT FMinEXT FMaxEXT",
            "IIncrement IDecrement Load",
        )
    ),
    *(
        " ".join("GroupNonUniform" + name for name in names.split())
        for names in (
            *_REDUCTIONS,
            "All Any AllEqual",
            "Broadcast Shuffle ShuffleXor ShuffleUp ShuffleDown QuadBroadcast QuadSwap RotateKHR",
            "BallotFindLSB BallotFindMSB",
        )
    ),
)
_EXTENDED = (
    "Round RoundEven Trunc Floor Ceil Fract FAbs FSign",
    "Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Radians Degrees",
    "Exp Exp2 Log Log2 Sqrt InverseSqrt",
    "SAbs SSign FindILsb FindSMsb FindUMsb",
    "SMin UMin SMax UMax",
    "SClamp UClamp",
    "FMin FMax NMin NMax Step Pow Atan2 Cross Reflect Distance",
    "FClamp NClamp FMix SmoothStep Fma FaceForward Refract",
    "Length Normalize",
    "PackSnorm4x8 PackUnorm4x8 PackSnorm2x16 PackUnorm2x16 PackHalf2x16",
    "UnpackSnorm4x8 UnpackUnorm4x8 UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16",
)
_ENUMERANTS = (
    "Reduce InclusiveScan ExclusiveScan",
    "RowMajor ColMajor",
    "LocalInvocationId GlobalInvocationId WorkgroupId NumWorkgroups",
    "SubgroupEqMask SubgroupGeMask SubgroupGtMask SubgroupLeMask SubgroupLtMask",
)


def _siblings(families: tuple[str, ...]) -> dict[str, list[str]]:
    siblings: dict[str, list[str]] = {}
    for family in map(str.split, families):
        for name in family:
            siblings.setdefault(name, []).extend(other for other in family if other != name)
    return siblings


_OPCODE_SIBLINGS, _EXTENDED_SIBLINGS, _ENUMERANT_SIBLINGS = map(_siblings, (_OPCODES, _EXTENDED, _ENUMERANTS))

Change = Callable[[Instruction], Iterator[Instruction]]


def _with_operand(instruction: Instruction, place: int, word: int) -> Instruction:
    operands = instruction.operands
    return replace(instruction, operands=(*operands[:place], word, *operands[place + 1 :]))


def _exchange(first: int = 0, stop: int | None = None, step: int = 1) -> Change:
    """Among the operands in this slice, each two neighbours change places."""

    def exchanged(instruction: Instruction) -> Iterator[Instruction]:
        operands = instruction.operands
        for left, right in pairwise(range(len(operands))[first:stop:step]):
            yield _with_operand(_with_operand(instruction, left, operands[right]), right, operands[left])

    return exchanged


def _off_by_one(first: int) -> Change:
    """Each literal from `first` on becomes one less, or one more."""

    def moved(instruction: Instruction) -> Iterator[Instruction]:
        for place, literal in list(enumerate(instruction.operands))[first:]:
            if literal < 0xFFFFFFFF:  # which stands for an undefined component
                for neighbour in (literal - 1, literal + 1) if literal else (1,):
                    yield _with_operand(instruction, place, neighbour)

    return moved


def _becomes(op: str, operands: Callable[[tuple[int, ...]], tuple[int, ...]]) -> Change:
    return lambda instruction: iter([replace(instruction, op=op, operands=operands(instruction.operands))])


_OTHER_CHANGES = {
    # These have no sibling, so the nearest other instruction is the same opcode with other operands.
    "OpSelect": _exchange(1),
    "OpPhi": _exchange(step=2),
    "OpBranchConditional": _exchange(1, 3),
    "OpFunctionCall": _exchange(1),
    "OpCopyMemory": _exchange(0, 2),
    "OpPtrDiff": _exchange(),
    "OpMatrixTimesMatrix": _exchange(),
    "OpOuterProduct": _exchange(),
    "OpBitFieldInsert": _exchange(),
    "OpAtomicCompareExchange": _exchange(4),
    "OpCompositeConstruct": _exchange(),
    "OpSpecConstantComposite": _exchange(),
    "OpCompositeExtract": _off_by_one(1),
    "OpCompositeInsert": _off_by_one(2),
    "OpVectorShuffle": _off_by_one(2),
    # These siblings take their operands in another order, or one fewer.
    "OpMatrixTimesVector": _becomes("OpVectorTimesMatrix", lambda old: old[::-1]),
    "OpVectorTimesMatrix": _becomes("OpMatrixTimesVector", lambda old: old[::-1]),
    "OpPtrAccessChain": _becomes("OpAccessChain", lambda old: (old[0], *old[2:])),
    "OpVectorExtractDynamic": _becomes("OpCompositeExtract", lambda old: (old[0], 0)),
    "OpVectorInsertDynamic": _becomes("OpCompositeInsert", lambda old: (old[1], old[0], 0)),
    "OpGroupNonUniformBroadcastFirst": _becomes("OpCopyObject", lambda old: old[1:]),
}
_BUILT_IN = grammar.enumerant("Decoration", "BuiltIn")


def _named_operand(instruction: Instruction) -> tuple[int, str] | None:
    """The place and the grammar's table of the operand that may have siblings."""
    op, operands = instruction.op, instruction.operands
    if op == "OpExtInst":
        return 1, "GLSL.std.450"
    if op == "OpMemberDecorate":
        return 2, "Decoration"
    if op == "OpDecorate" and operands[1] == _BUILT_IN:
        return 2, "BuiltIn"
    if "GroupOperation" in grammar.table("Op").find(op).operands:
        return 1, "GroupOperation"
    return None


def _variations(instruction: Instruction, definitions: dict[int, Instruction]) -> Iterator[Instruction]:
    op, operands = instruction.op, instruction.operands
    if op == "OpSpecConstantOp":
        inner = replace(instruction, op=grammar.table("Op").by_value[operands[0]].name, operands=operands[1:])
        for other in _variations(inner, definitions):
            if other.op.removeprefix("Op") in SPECIALIZED_OPERATIONS:
                yield replace(instruction, operands=(grammar.opcode(other.op), *other.operands))
        return
    for sibling in _OPCODE_SIBLINGS.get(op.removeprefix("Op"), ()):
        yield replace(instruction, op="Op" + sibling)
    if named := _named_operand(instruction):
        place, table = named[0], grammar.table(named[1])
        siblings = _EXTENDED_SIBLINGS if op == "OpExtInst" else _ENUMERANT_SIBLINGS
        if entry := table.by_value.get(operands[place]):
            for sibling in siblings.get(entry.name, ()):
                yield _with_operand(instruction, place, table.find(sibling).value)
    if op == "OpSwitch":  # its labels change places
        yield from _exchange(1, step=1 + ir.case_words(instruction, definitions))(instruction)
    if op in _OTHER_CHANGES:
        yield from _OTHER_CHANGES[op](instruction)


def _parse(text: str) -> ir.ParsedModule:
    return ir.parse(spvasm.assemble(text, on_warning=lambda _: None))


class Mutation(NamedTuple):
    """An instruction that takes the place of the one at its `position`."""

    instruction: Instruction

    def apply(self, text: str) -> str:
        """The mutant's assembly. It states its SPIR-V version only if the original does."""
        module = _parse(text)
        original = list(module.instructions())[self.instruction.position]
        original.op, original.operands = self.instruction.op, self.instruction.operands
        return spvasm.disassemble(ir.write(module), header=spvasm.header_version(text) is not None)

    def describe(self, text: str) -> str:
        before, after = (spvasm.disassemble(ir.write(_parse(text)), header=False), self.apply(text))
        lines = zip(reversed(before.splitlines()), reversed(after.splitlines()), strict=False)
        changed = [f"{old.strip()} -> {new.strip()}" for old, new in lines if old != new]
        return changed[-1]


def _under_test(text: str, module: ir.ParsedModule) -> list[Instruction]:
    """The marked instructions and those of marked functions; where nothing is marked, all but OpDecorate."""
    # Comments do not reach the module. A mark belongs to the last instruction of the text before it.
    marked = {len(list(_parse(text[: mark.start()]).instructions())) - 1 for mark in _MARK.finditer(text)}
    for function in module.functions:
        if function.header.position in marked:
            marked.update(each.position for each in function.instructions())
    if marked:
        return [each for each in module.instructions() if each.position in marked]
    return [each for each in module.instructions() if each.op != "OpDecorate"]


def mutations(text: str) -> Iterator[list[Mutation]]:
    """For each instruction under test that has any, its mutations."""
    module = _parse(text)
    definitions = module.definitions()
    for instruction in _under_test(text, module):
        variations = () if instruction.op.isdigit() else _variations(instruction, definitions)
        distinct = {(other.op, other.operands): other for other in variations if other != instruction}
        if distinct:
            yield [Mutation(other) for other in distinct.values()]
