"""What dispatches, draws and traces share: stages, bindings and constants."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import field
from typing import get_args

import numpy as np

from spvasm.interface import DescriptorKind
from spvasm.records import record
from vkrunner.casefiles.yaml.catalog import Catalog, Declared
from vkrunner.casefiles.yaml.nodes import Node, Scalar, Table, refuse
from vkrunner.casefiles.yaml.numbers import integer, integer_at, number, optional_integer
from vkrunner.casefiles.yaml.resources import MAX_SIZE, implied_count
from vkrunner.casefiles.yaml.shaders import subgroup
from vkrunner.casefiles.yaml.types import Types
from vkrunner.data.targets import Components
from vkrunner.model.pipelines import (
    Argument,
    Binding,
    Pipeline,
    Shader,
    Slot,
    Stage,
    StageKind,
    SubgroupControl,
)
from vkrunner.model.rays import Scene
from vkrunner.model.resources import Resource, Sampler

MAX_CONSTANT = 1 << 16  # bytes passed by value

_SLOT = re.compile(r"(?:(\d{1,9})\.)?(\d{1,9})", re.ASCII)
_REGISTER = r"(?:[a-z_]+\.)?(?:[A-Z]+\[[0-9]{1,9}\]|INPUT|GLOBAL)"


@record
class Context:
    """All that steps refer to."""

    catalog: Catalog
    types: Types
    shaders: dict[str, Shader]
    samplers: dict[str, Sampler]
    resources: dict[str, Resource]
    lenient: bool  # as in Case
    scenes: dict[str, Scene] = field(default_factory=dict)
    scene_hits: list[tuple[str, Node | None]] = field(default_factory=list)  # as from `read_scenes`
    _pipelines: dict[Hashable, Pipeline] = field(default_factory=dict)

    def find_readable(self, node: Node) -> tuple[Declared, str]:
        """`NAME` or `NAME.MEMBER`, for a step in which the host reads or writes it."""
        declared, member = self.catalog.find_member(node)
        if declared.shape and declared.shape.samples > 1 and not self.lenient:
            raise node.error(f"{declared.name} is multisampled; resolve it, or read it in a shader")
        return declared, member

    def pipeline(
        self, fields: dict[str, Node], apart: tuple[str, ...], make: Callable[[], Pipeline], implied: int = 0
    ) -> Pipeline:
        """Steps that differ only in the keys `apart` share a pipeline. `make` is called for the first.

        `implied` is whatever those keys do decide about the pipeline.
        """
        spelled = [(key, node.identity()) for key, node in fields.items() if key not in apart]
        identity = (apart, implied, *spelled)
        if identity not in self._pipelines:
            self._pipelines[identity] = make()
        return self._pipelines[identity]

    def stage(self, kind: StageKind, fields: dict[str, Node], at: Node) -> Stage:
        if "shader" in fields:
            if fields["shader"].text() not in self.shaders:
                raise fields["shader"].unknown("shader", self.shaders)
            shader = self.shaders[fields["shader"].text()]
        elif len(self.shaders) == 1:
            (shader,) = self.shaders.values()
        else:
            raise at.error(f"the case has {len(self.shaders)} shaders, so the step must name one")
        if shader.language != "opencl":
            refuse(fields, "options", "is only for OpenCL C")
        options, optimize = (
            tuple(item.text() for item in fields[key].flat()) if key in fields else ()
            for key in ("options", "optimize")
        )
        return Stage(
            kind,
            shader,
            fields["entry"].text() if "entry" in fields else None,
            self._specialization(fields["specialization"]) if "specialization" in fields else {},
            options,
            optimize,
            subgroup(fields["subgroup"]) if "subgroup" in fields else SubgroupControl(),
        )

    def _specialization(self, node: Node) -> dict[int, int | float | bytes]:
        constants: dict[int, int | float | bytes] = {}
        for key, value in node.table().items():
            identifier = integer(Scalar(value.source, value.line, 0, key))
            if identifier in constants:
                raise node.key_error(key, f"the constant {identifier} is given twice")
            constants[identifier] = self.data(value) if isinstance(value, Table) else number(value)
        return constants

    def data(self, node: Node) -> bytes:
        """Typed values that are passed by value. Their padding is zero."""
        fields = node.fields("data")
        element = self.types.element(fields)
        if "count" in fields:
            count = integer(fields["count"], 1)
        else:
            count = implied_count(fields["values"], Components(element, 1)) or 1
        size = element.buffer_size(count) if element.tail else (count - 1) * element.stride + element.size
        if size > MAX_CONSTANT:
            raise node.error(f"at most {MAX_CONSTANT} bytes can be passed by value")
        data = np.zeros(size, np.uint8)
        self.catalog.fill(fields["values"], Components(element, count)).content(data)
        return data.tobytes()

    def push(self, fields: dict[str, Node]) -> bytes | str:
        if "push" not in fields:
            return b""
        if isinstance(fields["push"], Scalar):
            return self.catalog.find(fields["push"]).name
        data = self.data(fields["push"])
        return data + bytes(-len(data) % 4)

    def binding(self, node: Node) -> Binding:
        if isinstance(node, Scalar):
            if node.value in self.samplers:
                return Binding(sampler=node.value)
            if node.value in self.scenes:
                return Binding(scene=self.scenes[node.value])
            if node.value not in self.catalog.declared:
                known = [*self.catalog.declared, *self.samplers, *self.scenes]
                raise node.unknown("buffer, image, sampler or scene", known)
            return Binding(self.catalog.find_whole(node).name)
        fields = node.fields("binding")
        if "resource" not in fields:
            if "sampler" not in fields and "scene" not in fields:
                raise node.error("a binding needs a resource, a sampler or both, or a scene")
            refuse(fields, "offset size dynamic_offset level", "needs a resource")
        return Binding(
            self.catalog.find_whole(fields["resource"]).name if "resource" in fields else None,
            fields["sampler"].choice(self.samplers, "sampler") if "sampler" in fields else None,
            fields["kind"].choice(get_args(DescriptorKind), "descriptor kind") if "kind" in fields else None,
            integer_at(fields, "offset", 0, 0, MAX_SIZE),
            optional_integer(fields, "size", 1, MAX_SIZE),
            optional_integer(fields, "dynamic_offset"),
            integer_at(fields, "level", 0),
            self.scenes[fields["scene"].choice(self.scenes, "scene")] if "scene" in fields else None,
        )

    def _bindings(self, node: Node) -> tuple[Binding, ...]:
        if not node.items():
            raise node.error("the list is empty")
        return tuple(map(self.binding, node.items()))

    def bind(
        self, fields: dict[str, Node], stages: Sequence[Stage]
    ) -> tuple[dict[Slot, tuple[Binding, ...]], dict[str | int, Argument]]:
        """What is bound to descriptors by number, and what is bound to TGSI registers."""
        slots: dict[Slot, tuple[Binding, ...]] = {}
        registers: dict[str | int, Argument] = {}
        is_tgsi = [stage.shader.language == "tgsi" for stage in stages]
        table = fields["bind"].table() if "bind" in fields else {}
        for key, value in table.items():
            if any(is_tgsi) and re.fullmatch(_REGISTER, key):
                registers[key] = self._bindings(value)
                continue
            found = None if all(is_tgsi) else _SLOT.fullmatch(key)
            if found is None:
                forms = ["a TGSI register such as 'BUFFER[0]'"] if any(is_tgsi) else []
                forms += [] if all(is_tgsi) else ["BINDING or SET.BINDING"]
                raise fields["bind"].key_error(key, f"expected {', or '.join(forms)}, not '{key}'")
            slot = int(found[1] or 0), int(found[2])
            if slot in slots:
                raise fields["bind"].key_error(key, f"the binding {key} is given twice")
            slots[slot] = self._bindings(value)
        return slots, registers
