"""Which descriptors a module's code may load from, store to, or use to compare depths."""

from typing import NamedTuple

from spvasm import grammar
from spvasm.ir import Instruction, ModuleScan
from spvasm.reflection.index import Index
from spvasm.reflection.uses import variable_operands

Slot = tuple[int, int]  # descriptor set, binding

_UNIFORM_CONSTANT = grammar.enumerant("StorageClass", "UniformConstant")
# The result of each stands for the same memory as its first operand.
_DERIVING = ("OpAccessChain", "OpInBoundsAccessChain", "OpPtrAccessChain", "OpCopyObject")
_HANDING_ON = (*_DERIVING, "OpLoad", "OpSampledImage", "OpImage")
_MEASURING = ("OpArrayLength", "OpImageQuerySize", "OpImageQuerySizeLod", "OpImageQuerySamples")
# What each does to the memory of its first operand. Any use that is in no table may do both.
_LOADING = ("OpLoad", "OpImageRead", "OpCooperativeMatrixLoadKHR")
_STORING = ("OpStore", "OpImageWrite", "OpCooperativeMatrixStoreKHR")


class Accesses(NamedTuple):
    loaded: set[Slot]
    stored: set[Slot]


def find_accesses(binary: bytes) -> Accesses:
    """For a valid module. Where a pointer cannot be followed, its descriptor is in both sets."""
    index = Index(ModuleScan(binary))
    # The descriptor that each id points into, or that it is the image of.
    slots = _variable_slots(index)
    # An OpLoad of these gives only an image's handle, and reads no texel.
    opaque = {
        slot for id_, slot in slots.items() if index.definitions[id_ or 0].operands[0] == _UNIFORM_CONSTANT
    }
    found = Accesses(set(), set())

    def note(instruction: Instruction) -> None:
        op = instruction.op
        for place, operand in enumerate(instruction.operands[variable_operands(op)]):
            slot = slots.get(operand)
            if slot is None or op in _MEASURING:
                continue
            if place == 0 and (op in _DERIVING or (op == "OpLoad" and slot in opaque)):
                slots[instruction.result] = slot
                continue
            if place > 0 or op not in _STORING:
                found.loaded.add(slot)
            if place > 0 or op not in _LOADING:
                found.stored.add(slot)

    for function in index.functions.values():
        # An OpPhi may name a pointer that is defined further on, so it is looked at again.
        for instruction in (*function.instructions(), *function.with_ops(["OpPhi"])):
            if not slots.keys().isdisjoint(instruction.operands):
                note(instruction)
    for variable in index.all("OpVariable"):  # its initializer may be a pointer
        note(variable)
    return found


def find_compared(binary: bytes) -> set[Slot]:
    """The images and samplers that reach an instruction which compares depths."""
    index = Index(ModuleScan(binary))
    code = [each for function in index.functions.values() for each in function.instructions()]
    sources = {
        each.result: list(each.operands[variable_operands(each.op)])
        for each in code
        if each.op in _HANDING_ON
    }
    for call in (each for each in code if each.op == "OpFunctionCall"):
        parameters = index.functions[call.operands[0]].with_ops(["OpFunctionParameter"])
        for parameter, argument in zip(parameters, call.operands[1:], strict=False):
            sources.setdefault(parameter.result, []).append(argument)
    pending = [each.operands[0] for each in code if "Dref" in each.op]
    reached = set(pending)
    for id_ in pending:
        fresh = set(sources.get(id_, ())) - reached
        reached |= fresh
        pending += fresh
    return {slot for variable, slot in _variable_slots(index).items() if variable in reached}


def _variable_slots(index: Index) -> dict[int | None, Slot]:
    return {
        variable: (index.decoration("DescriptorSet", variable) or 0, binding)
        for variable, binding in index.decorated("Binding").items()
    }
