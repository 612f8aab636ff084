"""A case from a script, written as YAML."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import spvasm
from vkrunner.casefiles.common.data import AMBER_EPSILON
from vkrunner.casefiles.convert import numbers
from vkrunner.casefiles.convert.checks import EXACT, Check
from vkrunner.casefiles.convert.survey import Names, enumerant_name, refuse_graphics
from vkrunner.casefiles.convert.yaml_text import Fields, Item, Numbers, dump, given
from vkrunner.casefiles.yaml.keys import MARGINS, RELATIONS
from vkrunner.data.formats import Format
from vkrunner.data.scalars import DType, type_name
from vkrunner.data.values import Array, Bytes, Raw
from vkrunner.errors import CaseError, Location, NotSupported
from vkrunner.model.case import Case
from vkrunner.model.pipelines import Argument, Binding, Constant, Shader
from vkrunner.model.resources import Resource, Sampler
from vkrunner.model.steps import (
    Copy,
    Dispatch,
    ExpectPixels,
    ExpectSimilar,
    ExpectValues,
    Repeat,
    Step,
    Write,
    each_step,
)

_RELATION_KEYS = {relation: key for key, relation in RELATIONS.items() if key != "any_of"}


def _values(values: Array, where: Location) -> Item:
    if numbers.is_constant(values):
        return numbers.literals(values[:1], where)[0]
    step = numbers.series_step(values)
    return Numbers(numbers.literals(values, where)) if step is None else f"{values[0]} + {step} * i"


def _typed(data: Bytes, preferred: list[DType], where: Location) -> Fields:
    dtype = numbers.fitting_type(preferred, data)
    return {"type": type_name(dtype), "values": Numbers(numbers.literals(data.view(dtype), where))}


def _written_types(resource: Resource) -> list[DType]:
    return [resource.element.parts[0].view.dtype] if resource.element else []


def _shader(shader: Shader) -> Fields:
    source, target_env = shader.source, shader.target_env
    if isinstance(source, bytes):
        try:
            source = spvasm.disassemble(source)
        except spvasm.Error as error:
            raise CaseError(error.message, shader.where) from None
        target_env = "spv{}.{}".format(*spvasm.header_version(source) or (1, 0))
    includes = {name: f"{text}\n" for name, text in shader.includes.items() if name in source}
    return {
        "target_env": target_env,
        "includes": includes,
        shader.language: textwrap.dedent(source).strip() + "\n",
    }


def _sampler(sampler: Sampler) -> Fields:
    return {
        "mag_filter": enumerant_name("VkFilter", sampler.mag_filter),
        "min_filter": enumerant_name("VkFilter", sampler.min_filter),
        "address": [enumerant_name("VkSamplerAddressMode", mode) for mode in sampler.address],
        "border": enumerant_name("VkBorderColor", sampler.border),
        "min_lod": sampler.min_lod,
        "max_lod": sampler.max_lod,
        "normalized": None if sampler.normalized else "false",
        "compare": enumerant_name("VkCompareOp", sampler.compare),
    }


class _Writer:
    def __init__(self, case: Case) -> None:
        self._case, self._names = case, Names()
        self._types: dict[str, DType] = {}
        self._texel_buffers: set[str | None] = set()

    def document(self) -> Fields:
        case, name = self._case, self._names.of
        for step in each_step(case.steps):
            if isinstance(step, Dispatch):
                bound = (binding for array in step.pipeline.bindings.values() for binding in array)
                self._texel_buffers |= {
                    binding.resource for binding in bound if "texel" in (binding.kind or "")
                }
        resources = {name(key): self._resource(resource) for key, resource in case.resources.items()}
        return {
            "description": f"Converted from {Path(case.where.file).name}.",
            "requires": list(case.requires),
            "shaders": {name(shader, shader.name): _shader(shader) for shader in self._dispatched()},
            "buffers": {key: fields for key, fields in resources.items() if "size" not in fields},
            "images": {key: fields for key, fields in resources.items() if "size" in fields},
            "samplers": {name(("sampler", key), key): _sampler(each) for key, each in case.samplers.items()},
            "steps": self._steps(case.steps),
        }

    def _dispatched(self) -> Iterable[Shader]:
        dispatches = (step for step in each_step(self._case.steps) if isinstance(step, Dispatch))
        return {step.pipeline.stages[0].shader: None for step in dispatches}

    def _resource(self, resource: Resource) -> Fields:
        data, shape = numbers.initial_bytes(resource), resource.shape
        dtype = self._types[resource.name] = numbers.fitting_type(_written_types(resource), data)
        init, format = _values(data.view(dtype), resource.where), resource.format
        if shape:
            size = list(shape.extent[: shape.dimensions])
            fields: Fields = {
                "format": shape.format.name,
                "size": size,
                "levels": shape.levels > 1 and shape.levels,
            }
            if shape.samples > 1:
                return {**fields, "samples": shape.samples}
            return {**fields, "type": type_name(dtype), "init": init}
        texels = format.name if format and resource.name in self._texel_buffers else None
        count = None if isinstance(init, Numbers) else len(data) // dtype.itemsize
        return {"type": type_name(dtype), "format": texels, "count": count, "init": init}

    def _steps(self, steps: Iterable[Step]) -> list[tuple[str, Fields]]:
        return [written for step in steps for written in self._step(step)]

    def _step(self, step: Step) -> Iterator[tuple[str, Fields]]:
        name = self._names.of
        match step:
            case Dispatch():
                yield "dispatch", self._dispatch(step)
            case Repeat():
                yield "repeat", {"count": step.count, "steps": self._steps(step.steps)}
            case Copy():
                yield "copy", {"from": name(step.source), "to": name(step.target)}
            case Write(content=Raw(data=data, offset=offset)):
                values = _typed(data.view(np.uint8), [data.dtype], step.where)
                yield "write", {"to": name(step.resource), "offset": offset, **values}
            case ExpectValues():
                yield from (("expect", self._expect(run)) for check in _checks(step) for run in check.runs())
            case ExpectPixels():
                yield "expect", self._expect_pixels(step)
            case ExpectSimilar():
                yield "expect", self._expect_similar(step)

    def _binding(self, binding: Binding) -> Fields:
        return {
            "resource": binding.resource and self._names.of(binding.resource),
            "sampler": binding.sampler and self._names.of(("sampler", binding.sampler)),
            "kind": binding.kind,
            "offset": binding.offset or None,
            "size": binding.size,
            "dynamic_offset": binding.dynamic_offset,
            "level": binding.level or None,
        }

    def _argument(self, argument: Argument, where: Location) -> Item:
        if isinstance(argument, Constant):
            assert isinstance(argument.value, bytes)
            return _typed(np.frombuffer(argument.value, np.uint8), [], where)
        assert isinstance(argument, tuple)
        return self._binding(argument[0]) if len(argument) == 1 else list(map(self._binding, argument))

    def _dispatch(self, step: Dispatch) -> Fields:
        pipeline, where = step.pipeline, step.where
        (stage,) = pipeline.stages
        constants = {
            str(key): value for key, value in stage.specialization.items() if isinstance(value, bytes)
        }
        return {
            "shader": self._names.of(stage.shader),
            "entry": stage.entry,
            "groups": list(step.groups),
            "specialization": {
                key: self._argument(Constant(value), where) for key, value in constants.items()
            },
            "subgroup": dict(given(vars(stage.subgroup))),
            "options": list(stage.compile_options),
            "optimize": list(stage.optimizations),
            "bind": {
                "{}.{}".format(*slot): self._argument(array, where)
                for slot, array in pipeline.bindings.items()
            },
            "args": {str(key): self._argument(value, where) for key, value in pipeline.arguments.items()},
            "push": self._push(step),
        }

    def _push(self, step: Dispatch) -> Item:
        if isinstance(step.push, str):
            return self._names.of(step.push)
        return self._argument(Constant(step.push), step.where) if step.push else None

    def _expect(self, check: Check) -> Fields:
        index, shift = divmod(int(check.positions[0]), check.dtype.itemsize)
        is_declared = (
            self._types[check.resource] == check.dtype and not self._case.resources[check.resource].shape
        )
        place: Fields = {"type": type_name(check.dtype), "offset": int(check.positions[0])}
        margins = {
            key: Numbers(numbers.literals(amount, check.where))
            if isinstance(amount, np.ndarray)
            else amount or None
            for key, amount in zip(MARGINS, check.margins, strict=True)
        }
        return {
            "of": self._names.of(check.resource),
            **({"at": index} if is_declared and not shift else place),
            _RELATION_KEYS[check.relation]: Numbers(numbers.literals(check.expected, check.where)),
            **margins,
        }

    def _expect_pixels(self, step: ExpectPixels) -> Fields:
        shape, color = self._case.resources[step.resource].shape, step.values(0, len(step.channels))
        if shape is None or not np.allclose(_as_stored(shape.format, step.channels, color), color, 0, 1e-6):
            raise NotSupported("YAML expects only colours that the image's format can hold", step.where)
        amounts = {
            key: [getattr(each, member) for each in step.tolerances] for key, member in MARGINS.items()
        }
        margins = {key: {"cycle": cycle} for key, cycle in amounts.items() if any(cycle)}
        region = {"at": list(step.origin), "size": list(step.extent), "channels": step.channels}
        return {"of": self._names.of(step.resource), **region, "equals": {"cycle": color.tolist()}, **margins}

    def _expect_similar(self, step: ExpectSimilar) -> Fields:
        view = step.view
        if view.components != tuple(
            range(0, len(view.components) * view.dtype.itemsize, view.dtype.itemsize)
        ):
            raise NotSupported("convert cannot compare elements with gaps in them by a metric", step.where)
        is_dense = view.stride == len(view.components) * view.dtype.itemsize
        return {
            "of": self._names.of(step.resource),
            "same_as": self._names.of(step.other),
            "type": type_name(view.dtype) + ("" if is_dense else f"[{len(view.components)}]"),
            "stride": None if is_dense else view.stride,
            **({} if step.metric == "equal" else {step.metric: step.limit}),
        }


def _as_stored(format: Format, channels: str, color: Array) -> Array:
    texel = np.array([color[channels.index(each)] if each in channels else 0 for each in format.channels])
    return format.decode(format.encode(texel), channels).ravel()


def _checks(step: ExpectValues) -> list[Check]:
    check = Check.of(step)
    if check.dtype.itemsize < 8 and step.tolerances == (AMBER_EPSILON,):
        check = replace(check, margins=EXACT)  # finer than the type
    return [check] if check.expected.dtype == check.dtype else check.in_own_type()


def write_yaml(case: Case) -> str:
    refuse_graphics(case)
    return dump(_Writer(case).document())
