"""Preprocessed text to a typed tree."""

import re
from typing import NamedTuple

from spvasm.errors import Error
from spvasm.opencl import limits, tree
from spvasm.opencl.parse.statements import Parser
from spvasm.opencl.types import DOUBLE, NUMBERS, SAMPLER
from spvasm.preprocess import Preprocessed

_DOUBLE_NAMES = {name for name, type in NUMBERS.items() if type.element is DOUBLE}
_ENABLES_DOUBLES = re.compile(r"OPENCL\s+EXTENSION\s+cl_khr_fp64\s*:\s*enable")


class Unit(NamedTuple):
    source: Preprocessed
    kernels: dict[str, tree.Function]
    mentioned: tuple[tree.Variable, ...]  # by initializers at file scope
    has_literal_samplers: bool


def parse(source: Preprocessed, single_precision_constants: bool) -> Unit:
    parser = Parser(source)
    if not single_precision_constants and _has_doubles(parser):
        parser.real = DOUBLE
    try:
        with limits.room_to_nest():
            parser.program()
    except Error as error:
        if error.line is not None:
            raise
        raise parser.error(error.message, parser.blame) from None
    kernels = {name: each for name, each in parser.functions.items() if each.is_kernel and each.body}
    depths: dict[tree.Function, int] = {}
    for kernel in kernels.values():
        _call_depth(parser, kernel, depths, [])
    literals = any(
        variable.constant and variable.declared.type is SAMPLER
        for function in depths
        for variable in function.mentioned
    )
    return Unit(source, kernels, tuple(parser.outside.mentioned), literals)


def _has_doubles(parser: Parser) -> bool:
    """Whether the program asks for doubles. Otherwise 0.5 is a float, as on a device that has none."""
    words = set(parser.words)
    return (
        any(map(_ENABLES_DOUBLES.fullmatch, parser.source.pragmas))
        or not words.isdisjoint(_DOUBLE_NAMES)
        or any(word.startswith(("convert_double", "as_double")) for word in words)
    )


def _call_depth(
    parser: Parser, function: tree.Function, depths: dict[tree.Function, int], callers: list[tree.Function]
) -> int:
    """How deep calls go from a function. Refuses recursion, and calls of what is never defined."""
    if function not in depths:
        depth, chain = 0, [*callers, function]
        for callee, at in function.callees.items():
            if callee in chain:
                raise parser.error(f"{callee.name[:80]} is recursive, which OpenCL C does not allow", at)
            if callee.body is None:
                raise parser.error(f"{callee.name[:80]} is declared but never defined", at)
            if len(chain) <= limits.CALL_DEPTH:
                depth = max(depth, 1 + _call_depth(parser, callee, depths, chain))
            if len(callers) + max(depth, 1) > limits.CALL_DEPTH:
                raise parser.error(f"calls nest more than {limits.CALL_DEPTH} deep", at)
        depths[function] = depth
    return depths[function]
