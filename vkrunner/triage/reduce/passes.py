"""Every pass, in the order in which the search tries them: coarse ones first."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from vkrunner.model.case import Case
from vkrunner.model.pipelines import Shader, Stage
from vkrunner.triage.reduce.case.inputs import inputs
from vkrunner.triage.reduce.case.kernel_arguments import kernel_arguments
from vkrunner.triage.reduce.case.launches import launches
from vkrunner.triage.reduce.case.macros import macros
from vkrunner.triage.reduce.case.resources import resources
from vkrunner.triage.reduce.case.steps import leniency, repeats, requirements, steps
from vkrunner.triage.reduce.chances import Chances, alternatives
from vkrunner.triage.reduce.clike import (
    aggregates,
    brackets,
    constants,
    control_flow,
    directives,
    functions,
    numbers,
    operands,
    statements,
    unused,
    variables,
)
from vkrunner.triage.reduce.clike.source import Edit, Source
from vkrunner.triage.reduce.edits import stages, with_source, with_stages
from vkrunner.triage.reduce.spirv import (
    blocks,
    branches,
    declarations,
    duplicates,
    effects,
    optimizer,
    values,
)
from vkrunner.triage.reduce.spirv import numbers as spirv_numbers
from vkrunner.triage.reduce.spirv import unused as spirv_unused
from vkrunner.triage.reduce.spirv.module import module_of
from vkrunner.triage.reduce.tgsi import declarations as tgsi_declarations
from vkrunner.triage.reduce.tgsi import instructions
from vkrunner.triage.reduce.tgsi import operands as tgsi_operands
from vkrunner.triage.reduce.tgsi.listing import Change, Edited, Listing


class Pass(NamedTuple):
    name: str
    find: Callable[[Case], Chances[Case]]
    # Whether many of its chances are likely to succeed together. If not, each is tried by itself.
    in_halves: bool = True


class _ShaderPass(NamedTuple):
    name: str
    find: Callable[[Case, Shader], Chances[Case]]
    in_halves: bool = True


_parsed = lru_cache(1)(Source)


def _has_structs(case: Case) -> bool:
    """Whether a buffer's type names members. Without one in the shader, they would name the wrong bytes."""
    elements = (each.element for each in case.resources.values() if each.element)
    return any(element.tail or element.parts[0].name for element in elements)


def _c(find: Callable[[Source], Iterable[Sequence[Edit]]], in_halves: bool = True) -> _ShaderPass:
    def in_case(case: Case, shader: Shader) -> Chances[Case]:
        entries = frozenset(stage.entry for stage in stages(case, shader))
        source = _parsed(shader.source, entries, _has_structs(case))
        return source.offer(find(source)).then(partial(with_source, case, shader))

    return _ShaderPass(find.__name__, in_case, in_halves)


def _spirv(find: Callable[..., Chances[str]], *arguments: int, in_halves: bool = True) -> _ShaderPass:
    def in_case(case: Case, shader: Shader) -> Chances[Case]:
        return find(module_of(shader), *arguments).then(partial(with_source, case, shader))

    return _ShaderPass(find.__name__, in_case, in_halves)


def _tgsi(find: Callable[[Listing], Iterable[Change]], in_halves: bool = True) -> _ShaderPass:
    def in_case(case: Case, shader: Shader) -> Chances[Case]:
        def with_program(edited: Edited) -> Case:
            def changed(stage: Stage) -> Stage:
                entry = stage.entry and str(edited.moves.get(int(stage.entry), 0))
                return replace(stage, shader=replace(shader, source=edited.text, origins=()), entry=entry)

            return with_stages(case, shader, changed)

        listing = Listing(str(shader.source))
        return listing.offer(find(listing)).then(with_program)

    return _ShaderPass(find.__name__, in_case, in_halves)


_MACROS = _ShaderPass("macros", macros)
_C_CLEANING = (_c(unused.unused), _c(brackets.brackets))
_C_PASSES = (
    _MACROS,
    _c(statements.statements),
    *_C_CLEANING,
    _c(control_flow.control_flow, in_halves=False),
    _c(numbers.workgroup_size, in_halves=False),
    _c(variables.drop_variables, in_halves=False),
    *_C_CLEANING,
    _c(constants.constants, in_halves=False),
    *_C_CLEANING,
    _c(operands.operands, in_halves=False),
    _c(functions.parameters, in_halves=False),
    _c(functions.inline_calls, in_halves=False),
    _c(aggregates.aggregates, in_halves=False),
    *_C_CLEANING,
    _c(variables.inline_variables, in_halves=False),
    _c(variables.merge_variables, in_halves=False),
    *_C_CLEANING,
    _c(numbers.numbers, in_halves=False),
    _c(directives.directives),
)
_SPIRV_CLEANING = (_spirv(spirv_unused.unused), _spirv(blocks.blocks), _spirv(duplicates.duplicates))
_SPIRV_PASSES = (
    _spirv(declarations.debug_information),
    _spirv(declarations.entry_points),
    _spirv(spirv_unused.unused),
    _spirv(branches.branches, 0),
    _spirv(effects.effects),
    _spirv(branches.branches, 1),
    _spirv(branches.branches, 2),
    _spirv(branches.constructs),
    *_SPIRV_CLEANING,
    _spirv(declarations.declarations),
    _spirv(spirv_numbers.workgroup_size, in_halves=False),
    _spirv(optimizer.optimizer, in_halves=False),
    _spirv(values.constants, 0),
    _spirv(values.constants, 1),
    _spirv(duplicates.signed_types, in_halves=False),
    _spirv(values.operands, in_halves=False),
    _spirv(values.earlier_values, in_halves=False),
    _spirv(spirv_numbers.numbers, in_halves=False),
    *_SPIRV_CLEANING,
)
_TGSI_PASSES = (
    _MACROS,
    _tgsi(instructions.instructions),
    _tgsi(instructions.control_flow, in_halves=False),
    _tgsi(tgsi_declarations.workgroup_size, in_halves=False),
    _tgsi(tgsi_operands.operands, in_halves=False),
    _tgsi(tgsi_operands.moves, in_halves=False),
    _tgsi(tgsi_declarations.declarations),
)
# Any other language is taken to look like C.
_BY_LANGUAGE = {
    "spirv": _SPIRV_PASSES,
    "tgsi": _TGSI_PASSES,
    "opencl": (*_C_PASSES, _ShaderPass("kernel_arguments", kernel_arguments, in_halves=False)),
}
_BEFORE_SHADERS = (
    Pass("leniency", leniency),
    Pass("steps", steps),
    Pass("repeats", repeats, in_halves=False),
    Pass("launches", launches, in_halves=False),
    Pass("requirements", requirements),
)
_AFTER_SHADERS = (Pass("resources", resources, in_halves=False), Pass("inputs", inputs))


def _for_shader(name: str, each: _ShaderPass) -> Pass:
    def find(case: Case) -> Chances[Case]:
        shader = next((shader for shader in case.shaders if shader.name == name), None)
        return each.find(case, shader) if shader else alternatives([])

    return Pass(each.name, find, each.in_halves)


def passes(case: Case, is_slow: bool) -> list[Pass]:
    """One round. For a case that `is_slow` on the reference, fewer invocations are the first thing to gain.

    Otherwise that comes later, since each invocation is one more that may still show the bug.
    """
    in_shaders = [
        _for_shader(shader.name, each)
        for shader in case.shaders
        for each in _BY_LANGUAGE.get(shader.language, _C_PASSES)
    ]
    sizes = [each for each in in_shaders if each.name == "workgroup_size" and is_slow]
    return [*_BEFORE_SHADERS, *sizes, *in_shaders, *_AFTER_SHADERS]
