"""Fits a TGSI stage into a draw. Its registers have no types, so they take those of what they meet."""

from collections import Counter
from collections.abc import Iterable, Mapping

from spvasm import tgsi
from spvasm.interface import Attribute, EntryPoint
from spvasm.tgsi.program import Fault
from spvasm.tgsi.semantics import Port
from vkrunner.data.formats import Format
from vkrunner.model.case import Case
from vkrunner.model.pipelines import Graphics, Pipeline, Stage
from vkrunner.model.steps import Draw, each_step
from vkrunner.planning.compiled import Target
from vkrunner.planning.descriptors import seen_as
from vkrunner.planning.modules import compiler_for, link_module
from vkrunner.registry import lookup

_VECTORS = {"float": "vec", "int": "ivec", "uint": "uvec"}


def _type_for(format: Format) -> str:
    return f"{_VECTORS[seen_as(format)]}4"


def _types_by_location(attributes: Iterable[Attribute]) -> dict[int, str]:
    """Other widths than 32 bits are left out, and the draw's own checks then refuse them."""
    counts: Counter[tuple[int, str]] = Counter()
    for attribute in attributes:
        if attribute.scalar.bits == 32 and attribute.scalar.kind in _VECTORS:
            counts[attribute.location, attribute.scalar.kind] += attribute.components
    return {
        location: kind if count == 1 else f"{_VECTORS[kind]}{min(count, 4)}"
        for (location, kind), count in counts.items()
    }


def _blends_two_sources(graphics: Graphics) -> bool:
    second = {value for name, value in lookup.enumerants("VkBlendFactor").items() if "src1" in name}
    factors = {value for name, value in graphics.state.items() if name.endswith("BlendFactor")}
    return bool(graphics.state.get("blendEnable") and factors & second)


def _located(program: tgsi.Program, file: str) -> list[Port]:
    return [port for port in program.ports[file].values() if not port.built_in]


def _agreed_places(earlier: tgsi.Program, later: tgsi.Program) -> dict[str, tuple[int, str]]:
    """Between two TGSI stages: the location and type of each semantic.

    The locations count from 0, so that any semantics fit any device. What is not interpolated passes as
    integers, whose bits no driver changes.
    """
    inputs = _located(later, "IN")
    interpolated = {
        port.meaning for port in inputs if later.stage == "FRAG" and "Flat" not in port.decorations
    }
    meanings = dict.fromkeys(port.meaning for port in (*_located(earlier, "OUT"), *inputs))
    return {
        meaning: (location, "vec4" if meaning in interpolated else "uvec4")
        for location, meaning in enumerate(meanings)
    }


class Link:
    """`programs` has every TGSI stage of the pipeline, by kind."""

    def __init__(
        self,
        stage: Stage,
        programs: Mapping[str, tgsi.Program],
        pipeline: Pipeline,
        case: Case,
        target: Target,
    ) -> None:
        assert pipeline.graphics
        self._programs, self._pipeline, self._case, self._target = programs, pipeline, case, target
        self._kind, self._program, self._graphics = stage.kind, programs[stage.kind], pipeline.graphics
        chain = (None, *pipeline.stages, None)
        place = chain.index(stage)
        self._earlier, self._later = chain[place - 1], chain[place + 1]
        self._locations: dict[str, int] = {}
        self._types: dict[str, str] = {}

    def complete(self, options: tgsi.Options) -> tgsi.Options:
        """The options with those of a graphics stage added."""
        graphics, is_fragment = self._graphics, self._kind == "fragment"
        self._link_inputs()
        self._link_outputs()
        earlier = self._programs.get(self._earlier.kind) if self._earlier else None
        formats = {
            location: self._case.resources[color.resource].format
            for location, color in graphics.colors.items()
        }
        stores = "fragmentStoresAndAtomics" if is_fragment else "vertexPipelineStoresAndAtomics"
        return options._replace(
            locations=self._locations,
            types=self._types,
            attachments={location: _type_for(format) for location, format in formats.items() if format},
            dual_source=is_fragment and _blends_two_sources(graphics),
            framebuffer_height=graphics.size[1],
            first_instance=self._first_instance(),
            input_distances=earlier.distances("OUT") if earlier else None,
            graphics_alarms=stores in self._target.supported,
        )

    def _link_inputs(self) -> None:
        if self._earlier is None:
            self._take_types(
                "IN", {each.location: _type_for(each.format) for each in self._graphics.vertex_inputs}
            )
        elif self._earlier.kind in self._programs:
            self._take_places("IN", _agreed_places(self._programs[self._earlier.kind], self._program))
        elif _located(self._program, "IN"):
            self._take_types("IN", _types_by_location(self._entry_point(self._earlier).outputs))

    def _link_outputs(self) -> None:
        if self._later is None:
            return
        if self._later.kind in self._programs:
            self._take_places("OUT", _agreed_places(self._program, self._programs[self._later.kind]))
        elif _located(self._program, "OUT"):
            self._take_types("OUT", _types_by_location(self._entry_point(self._later).inputs))

    def _take_places(self, file: str, places: Mapping[str, tuple[int, str]]) -> None:
        for port in _located(self._program, file):
            self._locations[port.name], self._types[port.name] = places[port.meaning]

    def _take_types(self, file: str, types: Mapping[int, str]) -> None:
        for port in _located(self._program, file):
            if port.location in types:
                self._types[port.name] = types[port.location]

    def _entry_point(self, stage: Stage) -> EntryPoint:
        """Of a neighbour in another language. Its compiler caches the module for when its own turn comes."""
        compiled = compiler_for(stage.shader.language)(stage, self._pipeline, self._case, self._target)
        return link_module(stage, compiled, compiled.binary, self._pipeline.where).entry

    def _first_instance(self) -> int | None:
        """For a device that cannot tell the shader: the one that all draws of this pipeline start at."""
        if self._kind != "vertex" or "shaderDrawParameters" in self._target.supported:
            return None
        draws = [step for step in each_step(self._case.steps) if isinstance(step, Draw)]
        firsts = {
            None if draw.indirect else draw.first_instance
            for draw in draws
            if draw.pipeline == self._pipeline
        }
        return firsts.pop() if len(firsts) == 1 else None

    def check_inputs(self, translation: tgsi.Translation) -> None:
        """Refuse an input that the TGSI stage before does not have, by its semantic and its line."""
        if self._earlier is None or self._earlier.kind not in self._programs:
            return
        written = {port.meaning for port in _located(self._programs[self._earlier.kind], "OUT")}
        read = {varying.register for varying in translation.varyings}
        for port in _located(self._program, "IN"):
            if port.name in read and port.meaning not in written:
                problem = (
                    f"{port.name} is {port.meaning}, and the {self._earlier.kind} program has no such output"
                )
                raise self._program.error(Fault(problem, port.semantic), port.offset)
