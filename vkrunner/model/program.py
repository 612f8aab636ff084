"""A pipeline after compilation: SPIR-V, and bindings that have been checked against it."""

from collections.abc import Mapping
from typing import NamedTuple

from spvasm.interface import Descriptor, EntryPoint, Reflection
from spvasm.records import record
from vkrunner.model.pipelines import Binding, Pipeline, Stage


class LinkedStage(NamedTuple):
    stage: Stage
    binary: bytes
    reflection: Reflection
    entry: EntryPoint
    specialization: tuple[tuple[int, bytes], ...]
    edited: bool = False  # `binary` is no longer what the source compiled to


class Bound(NamedTuple):
    """A binding of a descriptor set, as the modules declare it, and what fills it."""

    descriptor: Descriptor
    stages: frozenset[str]
    elements: tuple[Binding, ...]

    @property
    def dynamic(self) -> bool:
        return self.elements[0].dynamic_offset is not None

    @property
    def label(self) -> str:
        return slot_label(*self.descriptor.slot)


@record(frozen=True, eq=False)
class LinkedPipeline:
    pipeline: Pipeline
    modules: tuple[LinkedStage, ...]
    bound: tuple[Bound, ...]  # in order of set and binding
    push_size: int
    push: bytes  # the compiler's own push constants
    alarms: Mapping[str, str]  # as in `CompiledStage`
    lenient: bool  # as in `Case`; or a binding states its kind, as in a case converted from a script
    # In bytes: the largest that any stage of a ray-tracing pipeline has.
    ray_payload_size: int = 0
    ray_attribute_size: int = 0

    @property
    def takes_whole_words(self) -> bool:
        """OpenCL C's module for drivers reaches a byte through its word, so ranges are rounded up."""
        return self.pipeline.stages[0].shader.language == "opencl"

    def sampler_of(self, binding: Binding) -> str | None:
        """The sampler that an image's binding is sampled with, where it can be no other."""
        if binding.sampler is not None or self.lenient:
            return binding.sampler
        separate = (bound for bound in self.bound if bound.descriptor.kind in ("sampler", "sampled_image"))
        apart = [element for bound in separate for element in bound.elements]
        is_pair = len(apart) == 2 and any(binding is element for element in apart)
        return (apart[0].sampler or apart[1].sampler) if is_pair else None


def slot_label(descriptor_set: int, binding: int) -> str:
    return f"binding {descriptor_set}.{binding}" if descriptor_set else f"binding {binding}"
