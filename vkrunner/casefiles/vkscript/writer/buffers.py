"""The commands that fill and probe buffers. In VkScript a buffer has no name: it is a binding."""

from collections.abc import Iterator

import numpy as np

from vkrunner.casefiles.common import literals
from vkrunner.casefiles.export.checks import Check, unwritten_checks
from vkrunner.casefiles.vkscript.buffers import SCALAR_NAMES
from vkrunner.data.scalars import type_name
from vkrunner.data.values import Array, Bytes
from vkrunner.errors import Location, NotSupported
from vkrunner.model.pipelines import Slot
from vkrunner.model.plan import Plan
from vkrunner.model.program import Bound, LinkedPipeline
from vkrunner.model.steps import Write

_TYPE_NAMES = {ours: theirs for theirs, ours in SCALAR_NAMES.items()}
_KINDS = {"storage_buffer": "ssbo", "uniform_buffer": "ubo"}
_DUMMY = ""  # the name of a buffer that is only there to be probed


def _typed(values: Array) -> str:
    return _TYPE_NAMES[type_name(values.dtype)]


def push_command(data: bytes, where: Location) -> str:
    values = np.frombuffer(data + bytes(-len(data) % 4), np.uint8)  # Vulkan takes only whole words
    values = values.view(literals.likely_type(values))
    return literals.continued(f"push {_typed(values)} 0", literals.literals(values, where))


class Buffers:
    def __init__(self, plan: Plan) -> None:
        self._resources = plan.resources
        self._slots: dict[str, tuple[str, Slot]] = {}  # a resource → ssbo or ubo, and its binding
        self._queued: set[LinkedPipeline] = set()  # what has been launched since the last probe
        for program in plan.programs.values():
            for bound in program.bound:
                self._bind(bound, program.pipeline.where)

    def _bind(self, bound: Bound, where: Location) -> None:
        descriptor, (binding, *others) = bound.descriptor, bound.elements
        if descriptor.kind not in _KINDS or others:
            what = "arrays of descriptors" if others else f"{descriptor.kind.replace('_', ' ')}s"
            raise NotSupported(f"VkScript has no {what}", where)
        name = binding.resource or ""
        place = (_KINDS[descriptor.kind], descriptor.slot)
        if self._resources[name].shape:
            raise NotSupported("VkScript cannot bind an image as a buffer", where)
        if binding.start or binding.extent(self._resources[name].size) != self._resources[name].size:
            raise NotSupported("VkScript binds only whole buffers", where)
        is_taken = any(slot == place[1] for other, (_, slot) in self._slots.items() if other != name)
        if is_taken or self._slots.setdefault(name, place) != place:
            raise NotSupported("in VkScript each buffer has one binding, and each binding one buffer", where)

    def _place(self, name: str) -> tuple[str, str]:
        """A buffer that no shader uses gets a binding that none uses."""
        if name not in self._slots:
            taken = {slot for _, slot in self._slots.values()}
            self._slots[name] = "ssbo", next((0, k) for k in range(len(taken) + 1) if (0, k) not in taken)
        kind, (group, number) = self._slots[name]
        return kind, f"{group}:{number}" if group else str(number)

    def _store(self, name: str, data: Bytes, offset: int, where: Location) -> str:
        preferred = literals.declared_types(self._resources[name]) or [literals.likely_type(data)]
        aligned = [each for each in preferred if offset % each.itemsize == 0]
        values = data.view(literals.fitting_type(aligned, data))
        kind, slot = self._place(name)
        head = f"{kind} {slot} subdata {_typed(values)} {offset}"
        return literals.continued(head, literals.literals(values, where))

    def declarations(self) -> Iterator[str]:
        """Call it last, when every buffer has its binding."""
        if any(kind == "ubo" for kind, _ in self._slots.values()):
            yield "ubo layout std430"
        for name in self._slots:
            kind, slot = self._place(name)
            if name == _DUMMY:
                yield f"{kind} {slot} subdata uint 0 0"
            else:
                resource = self._resources[name]
                yield from (f"# {name}", f"{kind} {slot} {resource.size}")
                yield self._store(name, literals.starting_bytes(resource), 0, resource.where)

    def _wait(self, reason: str) -> Iterator[str]:
        """Only a probe makes VkRunner finish the work that it has queued."""
        if self._queued:
            yield from (f"# {reason}", f"probe ssbo uint {self._place(_DUMMY)[1]} 0 == 0")
        self._queued.clear()

    def before_launch(self, program: LinkedPipeline) -> Iterator[str]:
        if any(bound.descriptor.writable for each in (*self._queued, program) for bound in each.bound):
            yield from self._wait("VkRunner has no barriers. A probe keeps these launches from racing.")
        self._queued.add(program)

    def write(self, step: Write) -> Iterator[str]:
        resource = self._resources[step.resource]
        if resource.shape:
            raise NotSupported("VkScript cannot write to an image", step.where)
        yield from self._wait("VkRunner holds work back until a probe, and subdata would overtake it.")
        for piece in literals.written_pieces(step.content, resource):
            yield self._store(step.resource, piece.data, piece.offset, step.where)

    def probe(self, check: Check) -> Iterator[str]:
        resource = self._resources[check.resource]
        kind, slot = self._place(check.resource)
        if resource.shape or kind != "ssbo":
            raise NotSupported("VkScript probes the values of storage buffers only", check.where)
        for each in (*_in_vkrunners_terms(check), *unwritten_checks(check, resource)):
            if each.has_margin:
                yield f"tolerance {each.margins.absolute!r}"
            operator = "~=" if each.has_margin else each.relation
            words = literals.literals(each.expected, each.where)
            for run in each.runs():
                head = f"probe ssbo {_typed(each.expected)} {slot} {each.positions[run.start]} {operator}"
                yield literals.continued(head, words[run])
                self._queued.clear()


def _in_vkrunners_terms(check: Check) -> list[Check]:
    """VkRunner has one tolerance for all the values, and only for floats. For it no NaN equals another."""
    if check.dtype.kind == "f" and np.isnan(check.expected).any():
        raise NotSupported("VkScript cannot expect a NaN", check.where)
    if not check.has_margin:
        return [check]
    absolute, relative, ulp = check.margins
    is_single = not (np.ndim(absolute) or np.any(relative) or np.any(ulp)) and check.relation == "=="
    is_wide_float = check.dtype.kind == "f" and check.dtype.itemsize > 2
    return [check] if is_single and is_wide_float and np.isfinite(check.expected).all() else check.as_bounds()
