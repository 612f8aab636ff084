"""Parses a whole program, and checks what only the whole can show."""

import re
from typing import NamedTuple

from spvasm.errors import Error, Unsupported
from spvasm.opencl import limits, tree
from spvasm.opencl.options import Options
from spvasm.opencl.parse.cursor import error_at
from spvasm.opencl.parse.statements import Parser
from spvasm.opencl.types import DOUBLE, NUMBERS, SAMPLER
from spvasm.preprocess import Preprocessed

_DOUBLE_NAMES = {name for name, type in NUMBERS.items() if type.element is DOUBLE}
_ENABLES_DOUBLES = r"OPENCL\s+EXTENSION\s+cl_khr_fp64\s*:\s*enable"
# The parts of OpenCL C 2.0 that need the generic address space, pipes, device-side queues or depth images.
_UNSUPPORTED_NAMES = (
    r"(__)?generic|to_(global|local|private)|get_fence|pipe|reserve_id_t|queue_t|clk_event_t|ndrange_(t|[123]D)"
    r"|enqueue_(kernel|marker)|get_default_queue|image2d_(array_)?depth_t"
)


class Unit(NamedTuple):
    source: Preprocessed
    kernels: dict[str, tree.Function]
    mentioned: tuple[tree.Variable, ...]  # the variables that initializers at file scope name
    has_literal_samplers: bool


def parse(source: Preprocessed, options: Options) -> Unit:
    parser = Parser(source)
    if not options.single_precision_constants and _has_doubles(parser):
        parser.real = DOUBLE
    try:
        with limits.room_to_nest():
            parser.program()
    except Error as error:
        raise _reported(error, parser, options.standard) from None
    functions = (each for namesakes in parser.functions.values() for each in namesakes)
    kernels = {each.name: each for each in functions if each.is_kernel and each.body}
    depths: dict[tree.Function, int] = {}
    for kernel in kernels.values():
        _call_depth(parser, kernel, depths, [])
    literals = any(
        variable.constant and variable.declared.type is SAMPLER
        for function in depths
        for variable in function.mentioned
    )
    return Unit(source, kernels, tuple(parser.outside.mentioned), literals)


def _reported(error: Error, parser: Parser, standard: int) -> Error:
    """The error with its place. It is `Unsupported` only if the chosen standard allows what was refused."""
    nearby = range(min(parser.blame, parser.index), parser.index + 2)
    for index in nearby if standard >= 200 else ():
        word = parser.words[index]
        if word == "^" and parser.words[index - 1] in ("(", "=", ","):
            return error_at(parser.source, "blocks are not supported", index, Unsupported)
        if word not in parser.names and re.fullmatch(_UNSUPPORTED_NAMES, word):
            return error_at(parser.source, f"{word} is not supported", index, Unsupported)
    if error.line is not None:
        return error
    return error_at(parser.source, error.message, parser.blame, type(error) if standard >= 200 else Error)


def _has_doubles(parser: Parser) -> bool:
    """Whether the program asks for doubles. Otherwise 0.5 is a float, as on a device that has none."""
    words = set(parser.words)
    return (
        any(re.fullmatch(_ENABLES_DOUBLES, text) for _, text in parser.source.pragmas)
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
