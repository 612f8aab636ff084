"""A case's top-level keys and its steps.

To write a new field of the model, spell it where its neighbours are spelled and name it in `_OWN_COVERAGE`.
A new kind of step also gets a branch in `_Writer._step`. Until then, a case that uses it is refused.
"""

from collections.abc import Iterator, Sequence

from vkrunner.casefiles.common.coverage import BASIC_COVERAGE, RAY_COVERAGE, Coverage, check_coverage, joined
from vkrunner.casefiles.common.literals import check_text_size
from vkrunner.casefiles.yaml.resources import default_handles
from vkrunner.casefiles.yaml.writer.expectations import ExpectationWriter
from vkrunner.casefiles.yaml.writer.pipelines import PipelineWriter
from vkrunner.casefiles.yaml.writer.resources import ResourceWriter
from vkrunner.casefiles.yaml.writer.samplers import sampler_fields
from vkrunner.casefiles.yaml.writer.text import Fields, Item, Lines, dump
from vkrunner.casefiles.yaml.writer.types import TypeWriter
from vkrunner.casefiles.yaml.writer.values import SaveArray, ValueWriter
from vkrunner.errors import NotSupported
from vkrunner.model import pipelines, resources, steps
from vkrunner.model.case import Case
from vkrunner.model.steps import Step

# What only YAML can say.
_OWN_COVERAGE: Coverage = {
    resources.Resource: "relocations level_of",
    resources.MipLevel: "image level",
    resources.Shape: "layers levels",
    resources.Relocation: "offset target",
    resources.Sampler: "mipmap_mode",
    pipelines.Binding: "level",
    pipelines.Attachment: "level",
    steps.Dispatch: "indirect",
    steps.Draw: "groups indirect",
    steps.Indirect: "resource offset draws stride count_resource count_offset",
    steps.ExpectSimilar: "tolerance",
}
COVERAGE = joined(BASIC_COVERAGE, RAY_COVERAGE, _OWN_COVERAGE)


def write_yaml(case: Case, save_array: SaveArray | None = None) -> str:
    """The text of a file that needs no other, unless `save_array` is there to take its long lists.

    Raises NotSupported for a case that is too large, and CaseError if its values cannot be worked out.
    """
    check_coverage(case, COVERAGE, "YAML")
    text = dump(_Writer(case, save_array).document())
    check_text_size(text, case.where)
    return text


class _Writer:
    def __init__(self, case: Case, save_array: SaveArray | None) -> None:
        self._case, self._types = case, TypeWriter()
        self._resources = ResourceWriter(case, self._types, ValueWriter(save_array))
        self._pipelines = PipelineWriter(self._resources)
        self._expectations = ExpectationWriter(self._resources)

    def document(self) -> Fields:
        case = self._case
        written_steps = self._steps(case.steps)
        buffers, images = self._declarations()
        samplers: Fields = {
            self._resources.sampler_name(name): sampler_fields(each) for name, each in case.samplers.items()
        }
        sections: dict[str, Fields] = {
            "structs": self._types.structs,
            "shaders": self._pipelines.shaders(),
            "buffers": buffers,
            "images": images,
            "samplers": samplers,
            "scenes": self._pipelines.scenes(),
        }
        return {
            "description": case.description or None,
            "lenient": case.lenient or None,
            "requires": list(case.requires) or None,
            **{key: Lines(entries) for key, entries in sections.items() if entries},
            "steps": written_steps,
        }

    def _declarations(self) -> tuple[Fields, Fields]:
        declared = [
            each
            for name, each in self._case.resources.items()
            if name not in self._pipelines.implied and not each.level_of
        ]
        declared.sort(key=lambda resource: resource.shape is not None)
        has_tgsi = any(shader.language == "tgsi" for shader in self._case.shaders)
        buffers: Fields = {}
        images: Fields = {}
        for resource, handle in zip(declared, default_handles(each.size for each in declared), strict=True):
            fields = self._resources.fields(resource.name)
            if level_inits := self._level_inits(resource, fields):
                fields["init"] = {"0": fields["init"], **level_inits}
            # Only TGSI can see the address, and no other format gives a resource one.
            if has_tgsi and resource.handle not in (0, handle):
                fields = {"address": hex(resource.handle), **fields}
            (images if resource.shape else buffers)[self._resources.names.of(resource.name)] = fields
        return buffers, images

    def _level_inits(self, image: resources.Resource, image_fields: Fields) -> Fields:
        inits: Fields = {}
        if not image.shape or image.shape.levels == 1:
            return inits
        for name, each in self._case.resources.items():
            if each.level_of and each.level_of.image == image.name and each.content:
                fields = self._resources.fields(name)
                if fields.get("type") not in (None, image_fields.get("type")):
                    raise NotSupported(f"in YAML all levels of {image.name} have one type", image.where)
                inits[str(each.level_of.level)] = fields["init"]
        return inits

    def _steps(self, given: Sequence[Step]) -> list[Item]:
        written: list[Item] = []
        position = 0
        while position < len(given):
            step, taken = given[position], 1
            if isinstance(step, steps.ExpectValues | steps.ExpectPixels):
                fields, taken = self._expectations.expect(given, position)
                written.append(Lines(expect=fields))
            else:
                written += (Lines({key: item}) for key, item in self._step(step))
            position += taken
        return written

    def _step(self, step: Step) -> Iterator[tuple[str, Item]]:
        name = self._resources.names.of
        match step:
            case steps.Dispatch() if step.pipeline.rays:
                yield "trace", self._pipelines.trace(step)
            case steps.Dispatch():
                yield "dispatch", self._pipelines.dispatch(step)
            case steps.Draw():
                yield "draw", self._pipelines.draw(step)
            case steps.Clear():
                yield "clear", self._pipelines.clear(step)
            case steps.Write():
                yield from (("write", fields) for fields in self._expectations.writes(step))
            case steps.Copy():
                yield "copy", {"from": name(step.source), "to": name(step.target)}
            case steps.ExpectSimilar():
                yield "expect", self._expectations.same_as(step)
            case steps.Repeat():
                if inner := self._steps(step.steps):
                    yield "repeat", {"count": step.count, "steps": inner}
            case steps.Capture(printed=True):
                yield "print", name(step.resource)
            case steps.Capture():
                pass  # it hands bytes to a caller, and has no bearing on the status
            case _:
                raise AssertionError(f"{type(step).__name__} is in COVERAGE, but has no branch here")
