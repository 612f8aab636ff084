"""The small changes that `mutate_suite.py` makes to SPIR-V assembly.

Siblings take the same operands. A family lists all that do, including those that few inputs tell apart
(OpFOrdLessThan and OpFUnordLessThan); the validator drops the ones whose types do not fit.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

MARK = "under test"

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
_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|;.*|[^\s";]+')

Words = list[str]  # an opcode and its operands, the result type first


def _exchange(first: int, step: int = 1) -> Callable[[Words], Iterator[Words]]:
    """Each two neighbouring ids among every `step`th word from `first` on change places."""

    def exchanged(words: Words) -> Iterator[Words]:
        for left, right in pairwise(k for k in range(first, len(words), step) if words[k].startswith("%")):
            changed = list(words)
            changed[left], changed[right] = words[right], words[left]
            yield changed

    return exchanged


def _neighbours(first: int) -> Callable[[Words], Iterator[Words]]:
    """Each literal from `first` on becomes the one before or after."""

    def moved(words: Words) -> Iterator[Words]:
        for place in range(first, len(words)):
            if words[place].isdigit():
                for number in (int(words[place]) - 1, int(words[place]) + 1):
                    yield [*words[:place], str(number), *words[place + 1 :]]

    return moved


# These have no sibling, so the nearest other instruction is the same opcode with other operands.
_OPERANDS = {
    "OpSelect": _exchange(3),
    "OpPhi": _exchange(2, 2),
    "OpBranchConditional": _exchange(2),
    "OpSwitch": _exchange(2, 2),
    "OpFunctionCall": _exchange(3),
    "OpCopyMemory": _exchange(1),
    "OpPtrDiff": _exchange(2),
    "OpMatrixTimesMatrix": _exchange(2),
    "OpOuterProduct": _exchange(2),
    "OpBitFieldInsert": _exchange(2),
    "OpAtomicCompareExchange": _exchange(6),
    "OpCompositeConstruct": _exchange(2),
    "OpSpecConstantComposite": _exchange(2),
    "OpCompositeExtract": _neighbours(3),
    "OpCompositeInsert": _neighbours(4),
    "OpVectorShuffle": _neighbours(4),
}
# Siblings that take their operands in another order, or one fewer.
_REWRITTEN: dict[str, Callable[[Words], Words]] = {
    "OpMatrixTimesVector": lambda words: ["OpVectorTimesMatrix", words[1], words[3], words[2]],
    "OpVectorTimesMatrix": lambda words: ["OpMatrixTimesVector", words[1], words[3], words[2]],
    "OpPtrAccessChain": lambda words: ["OpAccessChain", *words[1:3], *words[4:]],
    "OpVectorExtractDynamic": lambda words: ["OpCompositeExtract", *words[1:3], "0"],
    "OpVectorInsertDynamic": lambda words: ["OpCompositeInsert", words[1], words[3], words[2], "0"],
    "OpGroupNonUniformBroadcastFirst": lambda words: ["OpCopyObject", words[1], words[3]],
}


def variations(words: Words) -> Iterator[Words]:
    opcode, *operands = words
    if opcode == "OpSpecConstantOp":
        for inner, result_type, *rest in variations(["Op" + operands[1], operands[0], *operands[2:]]):
            yield [opcode, result_type, inner.removeprefix("Op"), *rest]
        return
    for sibling in _OPCODE_SIBLINGS.get(opcode.removeprefix("Op"), ()):
        yield ["Op" + sibling, *operands]
    named = _EXTENDED_SIBLINGS if opcode == "OpExtInst" else _ENUMERANT_SIBLINGS
    for place, word in enumerate(words):
        for sibling in named.get(word, ()):
            yield [*words[:place], sibling, *words[place + 1 :]]
    if opcode in _REWRITTEN:
        yield _REWRITTEN[opcode](words)
    if opcode in _OPERANDS:
        yield from _OPERANDS[opcode](words)


class Instruction(NamedTuple):
    start: int  # of its opcode in the text
    end: int
    words: Words
    marked: bool = False


class Mutation(NamedTuple):
    start: int
    end: int
    before: str
    after: str

    def apply(self, text: str) -> str:
        return text[: self.start] + self.after + text[self.end :]


def _instructions(text: str) -> list[Instruction]:
    found: list[Instruction] = []
    tokens = list(_TOKEN.finditer(text))
    for token, following in zip(tokens, [*(token[0] for token in tokens[1:]), ""], strict=False):
        word = token[0]
        if word.startswith(";"):
            if found and word[1:].strip() == MARK:
                found[-1] = found[-1]._replace(marked=True)
        elif re.match("Op[A-Z]", word):
            found.append(Instruction(token.start(), token.end(), [word]))
        elif found and "=" not in (word, following):
            found[-1] = found[-1]._replace(end=token.end(), words=[*found[-1].words, word])
    return found


def under_test(text: str) -> list[Instruction]:
    """The marked instructions and those of marked functions; where nothing is marked, all but OpDecorate."""
    instructions = _instructions(text)
    chosen, inside = [], False
    for instruction in instructions:
        if instruction.words[0] == "OpFunction":
            inside = instruction.marked
        if inside or instruction.marked:
            chosen.append(instruction)
    return chosen or [each for each in instructions if each.words[0] != "OpDecorate"]


def mutations(text: str) -> Iterator[list[Mutation]]:
    """For each instruction under test that has any, its mutations."""
    for start, end, words, _ in under_test(text):
        before = " ".join(words)
        others = dict.fromkeys(" ".join(other) for other in variations(words) if other != words)
        if others:
            yield [Mutation(start, end, before, after) for after in others]
