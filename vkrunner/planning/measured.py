"""Makes a plan for a further run, which looks for overruns in buffers whose length a shader asks.

Overruns are seen because a descriptor reaches past its buffer. It cannot where the shader would notice
that through OpArrayLength. In this plan each such instruction gives the true length as a constant.
"""

from collections.abc import Mapping
from dataclasses import replace

from spvasm import ir
from spvasm.reflection.index import Index
from vkrunner.model.pipelines import Slot
from vkrunner.model.plan import Plan
from vkrunner.model.program import Bound, LinkedPipeline, LinkedStage
from vkrunner.planning.modules import with_binary
from vkrunner.planning.reach import reach_of


def with_constant_lengths(plan: Plan) -> Plan | None:
    """None if no buffer that a shader stores to would gain by it."""
    changed = {}
    for pipeline, program in plan.programs.items():
        edited = _edit_program(program, plan)
        if edited is not None:
            changed[pipeline] = edited
    return replace(plan, programs={**plan.programs, **changed}) if changed else None


def _edit_program(program: LinkedPipeline, plan: Plan) -> LinkedPipeline | None:
    sizes: dict[Slot, int] = {}
    for bound in program.bound:
        binding, name = bound.elements[0], bound.elements[0].resource or ""
        if bound.descriptor.measured and name in reach_of(program, plan.resources).stored:
            sizes[bound.descriptor.slot] = binding.extent(plan.resources[name].size)
    if not sizes:
        return None
    modules = tuple(_edit_module(module, sizes) for module in program.modules)
    still_measured = {each.slot for module in modules for each in module.entry.descriptors if each.measured}
    freed = sizes.keys() - still_measured
    if not freed:
        return None

    def unmeasured(bound: Bound) -> Bound:
        is_freed = bound.descriptor.slot in freed
        return bound._replace(descriptor=bound.descriptor._replace(measured=False)) if is_freed else bound

    return replace(program, modules=modules, bound=tuple(map(unmeasured, program.bound)))


def _edit_module(stage: LinkedStage, sizes: Mapping[Slot, int]) -> LinkedStage:
    """Only an OpArrayLength of a variable itself is replaced, since any other pointer may vary."""
    index, module = Index(ir.ModuleScan(stage.binary)), ir.parse(stage.binary)
    for instruction in [each for each in module.instructions() if each.op == "OpArrayLength"]:
        variable, member = instruction.operands
        slot = (index.decoration("DescriptorSet", variable) or 0, index.decoration("Binding", variable))
        if slot[1] is None or slot not in sizes:
            continue
        block = index.type_of(variable).operands[1]
        offset = index.decoration("Offset", block, member) or 0
        stride = index.decoration("ArrayStride", index.definitions[block].operands[member])
        if stride and index.definitions[instruction.type or 0].operands[0] == 32:
            length = max(sizes[slot[0], slot[1]] - offset, 0) // stride
            constant = module.new_id()
            module.declare(ir.Instruction("OpConstant", instruction.type, constant, (length,)))
            instruction.op, instruction.operands = "OpCopyObject", (constant,)
    return with_binary(stage, ir.write(module))
